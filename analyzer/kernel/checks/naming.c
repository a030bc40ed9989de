#include "kernel/checks/naming.h"

#include "kernel/checks/groups.h"

#include "kernel/compile/source.h"

#include <inttypes.h>
#include <xxhash.h>

static enum execute_action action_of(const struct ir_op *op)
{
    if (!op->uses)
        return EXECUTE_CALLS;
    if (op->uses & (KERNEL_READS | KERNEL_WRITES))
        return op->uses & KERNEL_WRITES ? EXECUTE_WRITES : EXECUTE_READS;
    return op->uses & KERNEL_WRITES_ATOMICALLY ? EXECUTE_WRITES_ATOMICALLY
                                               : EXECUTE_READS_ATOMICALLY;
}

struct execute_event event_at(const struct kernel_code *code, const struct grid *grid,
                              const struct box *item, const struct ir_op *op)
{
    struct execute_event event = {.action = action_of(op),
                                  .place = code_place(code, op),
                                  .function =
                                      op->flags & IR_PER_GROUP ? "async_work_group_copy" : NULL};
    for (unsigned d = 0; d < 3; d++) {
        event.local_id[d] = item->origin[d];
        event.group_id[d] = item->origin[GROUP_IDS + d];
        event.global_id[d] =
            grid->offset[d] + event.group_id[d] * grid->local[d] + event.local_id[d];
    }
    return event;
}

struct execute_target target_of(const struct ir *ir, uint32_t object, uint64_t size)
{
    static const enum execute_space spaces[] = {
        [IR_BUFFER] = EXECUTE_GLOBAL,    [IR_VALUE] = EXECUTE_PRIVATE,
        [IR_ELSEWHERE] = EXECUTE_GLOBAL, [IR_GLOBAL] = EXECUTE_GLOBAL,
        [IR_LOCAL] = EXECUTE_LOCAL,      [IR_TABLE] = EXECUTE_CONSTANT,
        [IR_PRIVATE] = EXECUTE_PRIVATE};
    const char *name = ir->bytes.items + ir->objects.items[object].name;
    return (struct execute_target){.space = spaces[ir->objects.items[object].kind],
                                   .name = *name ? name : NULL,
                                   .argument =
                                       object < ir->header.parameter_count ? object : EXECUTE_NONE,
                                   .object = EXECUTE_NONE,
                                   .size = size};
}

uint32_t target_argument(const struct execute_target *target)
{
    bool is_memory = target->space == EXECUTE_GLOBAL || target->space == EXECUTE_CONSTANT;
    return is_memory && target->argument != EXECUTE_NONE ? target->argument : NO_HAZARD_ARGUMENT;
}

uint64_t target_key(const struct execute_target *target)
{
    if (!target->name)
        return key_with(0, target->argument);
    return XXH3_64bits(target->name, strlen(target->name));
}

const char *name_role(const struct execute_event *access)
{
    return access->action == EXECUTE_READS    ? "read"
           : access->action == EXECUTE_WRITES ? "write"
                                              : "atomic";
}

static char *name_point(const char *noun, uint32_t dimensions, const uint64_t at[3])
{
    if (dimensions == 1)
        return alloc_format("%s %" PRIu64, noun, at[0]);
    if (dimensions == 2)
        return alloc_format("%s (%" PRIu64 ", %" PRIu64 ")", noun, at[0], at[1]);
    return alloc_format("%s (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", noun, at[0], at[1], at[2]);
}

char *name_item(const struct grid *grid, const struct execute_event *event)
{
    return name_point("work-item", grid->dimensions, event->global_id);
}

char *name_group(const struct grid *grid, const struct execute_event *event)
{
    return name_point("group", grid->dimensions, event->group_id);
}

char *name_actor(const struct grid *grid, const struct execute_event *event)
{
    char *actor = event_is_of_copy(event) ? alloc_string("the copy") : name_item(grid, event);
    if (grid_is_open(grid))
        return actor;
    char *group = name_group(grid, event), *text = alloc_format("%s in %s", actor, group);
    free(actor);
    free(group);
    return text;
}

char *name_target(const struct execute_target *target)
{
    static const char *const spaces[] = {[EXECUTE_PRIVATE] = "private",
                                         [EXECUTE_GLOBAL] = "global",
                                         [EXECUTE_CONSTANT] = "constant",
                                         [EXECUTE_LOCAL] = "local"};
    if (target->argument != EXECUTE_NONE)
        return target->name
                   ? alloc_format("argument %" PRIu32 " '%s'", target->argument, target->name)
                   : alloc_format("argument %" PRIu32, target->argument);
    if (!target->name)
        return alloc_format("%s memory", spaces[target->space]);
    return alloc_format("%s '%s'",
                        target->space == EXECUTE_GLOBAL ? "variable" : spaces[target->space],
                        target->name);
}

char *name_bytes(int64_t first, uint64_t size)
{
    return size > 1 ? alloc_format("bytes %" PRId64 "..%" PRId64, first,
                                   (int64_t)((uint64_t)first + size - 1))
                    : alloc_format("byte %" PRId64, first);
}

void leave_op_open(struct hazards *hazards, rule_set rules, const struct kernel_code *code,
                   const struct ir_op *op, uint32_t object, const char *doubt)
{
    if (!(rules & ~hazards->open_rules))
        return;
    const struct kernel_place *place = code_place(code, op);
    char *where = place_phrase(place);
    char *what;
    if (object != IR_NONE) {
        struct execute_target target = target_of(&code->ir, object, 0);
        char *name = name_target(&target);
        what = alloc_format("the %s of %s",
                            op->atomic                ? "atomic access"
                            : op->uses & IR_ANY_WRITE ? "write"
                                                      : "read",
                            name);
        free(name);
    } else if (op->code == IR_BARRIER) {
        what = alloc_format("%s()", code->ir.bytes.items + op->object);
    } else {
        what = alloc_string(!ir_is_access(op)         ? "the code"
                            : op->uses & IR_ANY_WRITE ? "the write"
                                                      : "the read");
    }
    hazards_leave_open(hazards, rules, "%s%s in kernel %s, as %s", what, where, code->name, doubt);
    hazards->questions.items[hazards->questions.count - 1].place = place;
    free(what);
    free(where);
}
