/* A seccomp filter may end the process for a system call that the guards need. */
#ifndef CLRACE_LOAN_GUARD_SANDBOX_H
#define CLRACE_LOAN_GUARD_SANDBOX_H

#include <stdbool.h>

/* Tries a filter that the process has inherited. */
void sandbox_start(void);
/* Before a system call of the program's, which may add a filter. */
void sandbox_before_call(long number, long first_argument);
bool sandbox_may_kill(void);

#endif
