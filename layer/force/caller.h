/* The name of the call that is being made: see clrace/naming.h. */
#ifndef CLRACE_FORCE_CALLER_H
#define CLRACE_FORCE_CALLER_H

#include <clrace/naming.h>

/* Without the build and the occurrence. */
struct call_name caller_place(enum trace_kind kind);
/* Whether a call from `place` is one of those that `wanted` counts. It may give the thread a
 * letter.
 */
bool caller_fits(struct call_name wanted, struct call_name place);
void caller_after_fork(void);
/* Whether a module of this build is loaded. */
bool caller_build_is_loaded(uint32_t build);

#endif
