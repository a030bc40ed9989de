/* Runs a launch's groups, in an order that only a launch beyond suspicion can tell from serial. */
#ifndef CLRACE_KERNEL_EXECUTE_PASSES_SCHEDULE_H
#define CLRACE_KERNEL_EXECUTE_PASSES_SCHEDULE_H

#include "kernel/execute/state/state.h"

/* More than one thread is only for the quick pass, and only if the order of groups is not seen. */
void schedule_run(struct run *run, uint32_t threads);

#endif
