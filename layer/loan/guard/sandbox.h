/* A seccomp filter may end the process for a system call that the guards need. */
#ifndef CLRACE_LOAN_GUARD_SANDBOX_H
#define CLRACE_LOAN_GUARD_SANDBOX_H

#include <stdbool.h>

/* Tries a filter that the process has inherited. */
void sandbox_start(void);
/* Before the program adds one. */
void sandbox_note_own_filter(void);
bool sandbox_may_kill(void);

#endif
