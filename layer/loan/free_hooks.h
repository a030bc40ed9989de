/* The hooks on free, realloc and munmap. */
#ifndef CLRACE_LOAN_FREE_HOOKS_H
#define CLRACE_LOAN_FREE_HOOKS_H

#include <stdbool.h>

/* Before the first loan is opened. Says whether every free is seen, with its size. */
bool memory_hooks_start(void);

#endif
