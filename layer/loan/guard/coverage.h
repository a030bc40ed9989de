/* Says in the trace which guards may miss an access, and why. The guards' lock covers these. */
#ifndef CLRACE_LOAN_GUARD_COVERAGE_H
#define CLRACE_LOAN_GUARD_COVERAGE_H

#include "loan/guard/guard.h"

/* Whether pages and watchpoints would show each forbidden access at its line. */
bool coverage_is_whole(const struct guard *guard);
/* Counts the guards that are not watched throughout just now, each once. */
void coverage_review(void);
/* The same, when code is about to run that no escort follows. */
void coverage_review_for_others(void);

#endif
