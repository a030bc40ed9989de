/* Runs the items of a group. An item gets a fibre of its own only when it has to wait. */
#ifndef CLRACE_KERNEL_EXECUTE_STATE_ITEMS_H
#define CLRACE_KERNEL_EXECUTE_STATE_ITEMS_H

#include "kernel/execute/state/state.h"

/* Runs each item that is ready until it ends, yields or comes to a meeting. */
void items_run_round(struct run_worker *worker, struct run_group *group);
/* Adds the worker's steps to the run's, and stops that at its limit. `group` is the one that it is
 * running, or NULL. */
void items_count_steps(struct run_worker *worker, const struct run_group *group);
/* Lets the other items run, because this one seems to wait for them at `site`. */
void items_wait(struct run_item *item, const struct run_site *site, uint64_t turns);
void items_report_endless(struct run_item *item, const struct run_site *site);

/* Hooks. A loop has used up the item's fuel. */
void items_tick(struct run_item *item, const struct run_site *site);
/* The item's operands are set. */
void items_meet(struct run_item *item, const struct run_site *site);

#endif
