/* The system calls that the net lets through. */
#ifndef CLRACE_LOAN_GUARD_HARMLESS_H
#define CLRACE_LOAN_GUARD_HARMLESS_H

#include "loan/guard/net.h"

/* Whether the call is known to use no guarded memory, to leave signals and threads as they are, and
 * to tell no other process to go ahead. `is_own` says that the layer or the driver makes it. */
bool harmless_call(const struct system_call *call, bool is_own);

#endif
