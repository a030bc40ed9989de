/* Names for the work-items and the memory in a hazard. Both tiers describe those in the
 * executor's terms. The caller frees each string. */
#ifndef CLRACE_KERNEL_CHECKS_NAMING_H
#define CLRACE_KERNEL_CHECKS_NAMING_H

#include "kernel/abstract/code.h"
#include "kernel/checks/hazard.h"
#include "kernel/execute/execute.h"

/* The work-item at a box's origin, at an op. */
struct execute_event event_at(const struct kernel_code *code, const struct grid *grid,
                              const struct box *item, const struct ir_op *op);
struct execute_target target_of(const struct ir *ir, uint32_t object, uint64_t size);
/* NO_HAZARD_ARGUMENT unless it is an argument in global or constant memory. */
uint32_t target_argument(const struct execute_target *target);
/* Equal for the same parameter or variable. */
uint64_t target_key(const struct execute_target *target);

static inline bool event_writes(const struct execute_event *event)
{
    return event->action == EXECUTE_WRITES || event->action == EXECUTE_WRITES_ATOMICALLY;
}

static inline bool event_is_of_copy(const struct execute_event *event)
{
    return event->function && strstr(event->function, "async_") && event->action < EXECUTE_BRANCHES;
}

/* "read", "write" or "atomic". */
const char *name_role(const struct execute_event *access);

/* "work-item 70" or "work-item (6, 1)", by global id. */
char *name_item(const struct grid *grid, const struct execute_event *event);
char *name_group(const struct grid *grid, const struct execute_event *event);
/* "work-item 70 in group 1" or "the copy in group 1"; without the group if the driver picks it. */
char *name_actor(const struct grid *grid, const struct execute_event *event);
/* "argument 1 'out'" or "local 'tile'". */
char *name_target(const struct execute_target *target);
/* "bytes 4..7" or "byte 4". */
char *name_bytes(int64_t first, uint64_t size);

/* Leaves an op open to some rules. `object` may be IR_NONE, and `doubt` is a clause. */
void leave_op_open(struct hazards *hazards, rule_set rules, const struct kernel_code *code,
                   const struct ir_op *op, uint32_t object, const char *doubt);

#endif
