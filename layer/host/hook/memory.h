/* The hooks on free, realloc and munmap. */
#ifndef CLRACE_HOST_HOOK_MEMORY_H
#define CLRACE_HOST_HOOK_MEMORY_H

/* Before the first loan is opened. */
void memory_hooks_start(void);

#endif
