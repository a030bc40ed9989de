/* What the bytes of a CL_MEM_USE_HOST_PTR array tell of who has written them. A correct program may
 * load what no command wrote, and store anywhere. The guards' lock covers these functions. */
#ifndef CLRACE_LOAN_GUARD_RESULTS_H
#define CLRACE_LOAN_GUARD_RESULTS_H

#include "loan/guard/guard.h"

/* Before the command can run. */
void results_remember(struct guard *guard);
/* Whether any sampled byte has changed since. */
bool results_have_changed(const struct guard *guard);
/* Whether a change could lie outside the sample. */
bool results_exceed_sample(const struct guard *guard);

#endif
