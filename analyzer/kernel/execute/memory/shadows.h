/* The shadows of banks: made before a pass, and read off after it. */
#ifndef CLRACE_KERNEL_EXECUTE_MEMORY_SHADOWS_H
#define CLRACE_KERNEL_EXECUTE_MEMORY_SHADOWS_H

#include "kernel/execute/state/state.h"

/* Zeros, one for each granule or byte of a bank. */
void *shadows_allocate(const struct run *run, struct arena *arena, size_t count, size_t size);
void shadows_make_global(struct run *run);
/* Gives a group its local memory. */
void shadows_make_local(const struct run *run, struct run_group *group, struct arena *arena);
/* For the careful pass, before each group. */
void shadows_clear_local(const struct run *run, struct run_group *group);
/* Fills in the footprints and the outputs. */
void shadows_collect(struct run *run, struct execute_result *result);

#endif
