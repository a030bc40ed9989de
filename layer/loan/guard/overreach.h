/* A watchpoint also sees the bytes that a vector instruction only brushes: those that its mask
 * leaves out, and those that the C library's string functions load beyond what they were given. */
#ifndef CLRACE_LOAN_GUARD_OVERREACH_H
#define CLRACE_LOAN_GUARD_OVERREACH_H

#include "loan/guard/watchpoints.h"

#include <ucontext.h>

void overreach_start(void);
/* Whether the instruction that has just trapped may have been meant for other bytes. */
bool overreach_is_possible(const ucontext_t *context, struct watch watch);

#endif
