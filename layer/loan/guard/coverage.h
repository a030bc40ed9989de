/* Says in the trace which guards may miss an access, and why. The guards' lock covers these. */
#ifndef CLRACE_LOAN_GUARD_COVERAGE_H
#define CLRACE_LOAN_GUARD_COVERAGE_H

#include "loan/guard/guard.h"

/* Whether pages and watchpoints would show each forbidden access at its line. */
bool coverage_is_whole(const struct guard *guard);
/* Counts the guards that are not watched throughout just now, each once. */
void coverage_review(void);

/* An escort sees every access to the guard, for as long as nothing else of the program runs. */
void coverage_rely_on_escort(struct guard *guard);
/* Looks whether another thread has run. */
void coverage_check_reliance(void);
/* Something may touch these bytes, or any, unseen by the escort. */
void coverage_doubt(uint64_t start, uint64_t size);
void coverage_doubt_all(void);
void coverage_end_reliance(void);

#endif
