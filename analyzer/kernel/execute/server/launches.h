/* Chooses the passes over a launch. Each that cannot give the result is followed by one that comes
 * closer. All give the same result, so the choice is only a matter of speed. */
#ifndef CLRACE_KERNEL_EXECUTE_SERVER_LAUNCHES_H
#define CLRACE_KERNEL_EXECUTE_SERVER_LAUNCHES_H

#include "kernel/execute/server/kernels.h"
#include "kernel/execute/state/state.h"

struct launch_memory {
    uint8_t *storages;
    void (*restore)(void); /* undoes what a pass has written */
};

/* The result lasts until pass_free. */
void launches_run(struct served_kernel *kernel, const struct execute_launch *launch,
                  struct launch_memory memory, struct run *run, struct execute_result *result);

#endif
