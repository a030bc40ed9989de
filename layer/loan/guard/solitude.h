/* Who else could touch the program's memory, or see its faults. */
#ifndef CLRACE_LOAN_GUARD_SOLITUDE_H
#define CLRACE_LOAN_GUARD_SOLITUDE_H

#include <stdbool.h>

void solitude_start(void);
/* The guards' lock covers this one. */
bool solitude_has_debugger(void);
/* Whether the kernel knows a thread that is neither the caller nor the driver's. */
bool solitude_has_other_threads(void);
/* Whether a child, or another rank of MPI, may read or fill this process's memory. */
bool solitude_has_other_processes(void);

#endif
