/* One run of a compiled kernel over a launch. */
#ifndef CLRACE_KERNEL_EXECUTE_PASSES_PASS_H
#define CLRACE_KERNEL_EXECUTE_PASSES_PASS_H

#include "kernel/execute/state/state.h"

struct pass_plan {
    const struct run_program *program;
    uint32_t threads;
    bool is_bytewise;
    double patience; /* it stops as slow if it looks like taking more seconds; 0 for never */
};

/* Changes the storages, and leaves in `run` why it stopped. The result lasts until pass_free. */
void pass_run(struct run *run, struct pass_plan plan, const struct execute_launch *launch,
              uint8_t *storages, struct execute_result *result);
void pass_free(struct run *run);

#endif
