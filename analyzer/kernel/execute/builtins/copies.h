/* Asynchronous copies. The group makes one at once, but nothing is ordered after it until a wait.
 */
#ifndef CLRACE_KERNEL_EXECUTE_BUILTINS_COPIES_H
#define CLRACE_KERNEL_EXECUTE_BUILTINS_COPIES_H

#include "kernel/execute/state/state.h"

/* Hooks, which the first item of the group calls after the group has met. The first gives the
 * event. */
uint64_t copies_start(struct run_item *item, const struct run_site *site);
void copies_wait(struct run_item *item, const struct run_site *site, uint64_t count, uint64_t list);
void copies_end_group(struct run *run, struct run_group *group);

#endif
