/* Barriers and the functions of groups and sub-groups, carried out between two rounds. */
#ifndef CLRACE_KERNEL_EXECUTE_BUILTINS_MEETINGS_H
#define CLRACE_KERNEL_EXECUTE_BUILTINS_MEETINGS_H

#include "kernel/execute/state/state.h"

/* Ends the meetings that nobody else can come to, and makes their items ready. */
void meetings_settle(struct run_worker *worker, struct run_group *group);

/* Hooks. */
void meetings_barrier(struct run_item *item, const struct run_site *site, uint64_t flags,
                      uint64_t scope);
/* Gives the result. In the careful pass the item's first taint is that of the
 * value, and then of the result. */
uint64_t meetings_attend(struct run_item *item, const struct run_site *site, uint64_t first,
                         uint64_t second);
/* The item's operands are set. */
uint64_t meetings_copy(struct run_item *item, const struct run_site *site);
void meetings_wait(struct run_item *item, const struct run_site *site, uint64_t count,
                   uint64_t list);

#endif
