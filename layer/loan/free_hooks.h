/* The hooks on free, realloc and munmap. */
#ifndef CLRACE_LOAN_FREE_HOOKS_H
#define CLRACE_LOAN_FREE_HOOKS_H

/* Before the first loan is opened. */
void memory_hooks_start(void);

#endif
