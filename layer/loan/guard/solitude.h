/* Who else could touch the program's memory, or see its faults. The guards' lock covers these
 * functions. */
#ifndef CLRACE_LOAN_GUARD_SOLITUDE_H
#define CLRACE_LOAN_GUARD_SOLITUDE_H

#include <stdbool.h>
#include <stdint.h>

void solitude_start(void);
/* A debugger, a tool such as Valgrind that runs the program's code in its own way, or a seccomp
 * filter that may kill. */
bool solitude_has_supervisor(void);
/* Whether anything but the calling thread and the driver could make a system call on the program's
 * memory: a thread, a child, a rank of MPI, or a ring of io_uring. */
bool solitude_has_other_callers(void);
/* Stays the same for as long as no other thread of the program runs; 0 if that cannot be told. */
uint64_t solitude_mark_other_threads(void);

#endif
