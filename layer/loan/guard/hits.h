/* What the hit of a watchpoint means. It does not tell a load from a store. And it also sees the
 * bytes that a vector instruction only brushes: those that its mask leaves out, those that an
 * optimiser loads along with their neighbours, and those that the C library's string functions load
 * beyond what they were given. */
#ifndef CLRACE_LOAN_GUARD_HITS_H
#define CLRACE_LOAN_GUARD_HITS_H

#include "loan/guard/watchpoints.h"

enum hit {
    HIT_UNCLEAR, /* it may have been meant for other bytes */
    HIT_STORE,
    HIT_USE /* a load, or a change of what was loaded */
};

void hits_start(void);
/* In the handler of the trap. `was_given` says that a call of the C library got this very address.
 */
enum hit hits_examine(const void *context, struct watch watch, bool was_given);

#endif
