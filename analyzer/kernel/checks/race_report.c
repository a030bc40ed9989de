/* The wording of work-item-race. */
#include "kernel/checks/race.h"

#include <inttypes.h>

#define ONE_WRITER                                                                           \
    "let one work-item make the store, by a guard on its id; give each its own element; or " \
    "combine the values with an atomic operation."

static const struct advice in_one_group = {
    "Nothing orders the work-items of a group but a barrier, so the read may see the old value or "
    "the new one. It can seem to work on a device that runs them in lockstep or one after another.",
    "call barrier() between the two accesses, where every work-item of the group reaches it, with "
    "CLK_LOCAL_MEM_FENCE for local memory and CLK_GLOBAL_MEM_FENCE for global. If each work-item "
    "updates the same variable, use an atomic operation."};
static const struct advice in_global_memory = {
    "Nothing orders these work-items, so the read may see the old value or the new one. A barrier "
    "would order them only within one work-group: groups run in any order, or at once.",
    "write the results to a second buffer, or split the kernel into two launches at this point. If "
    "each work-item updates the same element, use an atomic operation. A barrier between the "
    "accesses is enough only if the launch is a single work-group."};
static const struct advice during_a_copy = {
    "An asynchronous copy may start before other work-items have reached it, and goes on until "
    "wait_group_events() returns. A barrier does not wait for it.",
    "call barrier() before the copy if work-items use its source or destination before it, and "
    "wait_group_events() on its event before they use either again."};
static const struct advice aliased = {
    "The launch passes the same memory as both arguments, so one work-item overwrites what another "
    "uses, and nothing orders the two.",
    "pass separate buffers as the two arguments; this kernel cannot work in place."};
static const struct advice different_values = {
    "Nothing orders the two stores, so which value remains depends on the device and the run.",
    ONE_WRITER};

static const struct advice doubtful[] = {
    [CONFLICT_SAME_VALUE] = {"Both store the same value, so devices give the expected result in "
                             "practice, but OpenCL still counts unordered stores as a data race.",
                             ONE_WRITER},
    [CONFLICT_UNKNOWN_VALUES] =
        {"Nothing orders the two stores. The trace does not show whether they store the same "
         "value; if not, which one remains depends on the device and the run. OpenCL counts either "
         "case as a data race.",
         ONE_WRITER},
    [CONFLICT_VOLATILE_READ] =
        {"A volatile read is not atomic, so it races with the atomic update, though on most "
         "devices it sees either the old value or the new.",
         "read the value atomically, with atomic_load() or with atomic_or(p, 0); or put a barrier "
         "between the update and the read."},
    [CONFLICT_OPEN_SIZE] = {
        "A barrier lies between the accesses, but it orders them only if the work-items share a "
        "group. The launch gives no local size, so the driver decides that.",
        "write the results to a second buffer, split the kernel into two launches at the barrier, "
        "or launch it as a single work-group."}};

static const struct advice *advice_for(const struct grid *grid, const struct conflict *conflict)
{
    const struct visit *sides = conflict->sides;
    if (conflict->doubt)
        return &doubtful[conflict->doubt];
    if (sides[0].object != sides[1].object)
        return &aliased;
    if ((sides[0].op->flags | sides[1].op->flags) & IR_PER_GROUP &&
        sides[0].group == sides[1].group)
        return &during_a_copy;
    if (sides[1].kind == VISIT_WRITE)
        return &different_values;
    return sides[0].is_local || (grid_group_count(grid) == 1 && !grid_is_open(grid))
               ? &in_one_group
               : &in_global_memory;
}

static char *name_object(const struct ir *ir, uint32_t object)
{
    const char *name = ir->bytes.items + ir->objects.items[object].name;
    if (object >= ir->header.parameter_count)
        return alloc_format(
            "%s '%s'", ir->objects.items[object].kind == IR_LOCAL ? "local" : "variable", name);
    return *name ? alloc_format("argument %" PRIu32 " '%s'", object, name)
                 : alloc_format("argument %" PRIu32, object);
}

static char *describe_side(const struct ir *ir, const struct kernel_launch *launch,
                           const struct grid *grid, const struct conflict *conflict, int side)
{
    const struct visit *visit = &conflict->sides[side], *other = &conflict->sides[!side];
    const struct kernel_argument *buffer =
        visit->is_buffer ? &launch->arguments[visit->object] : NULL;
    uint64_t origin = buffer ? buffer->offset - buffer->slack : 0;
    uint64_t first = (visit->start > other->start ? visit->start : other->start) - origin;
    uint64_t last = (visit->end < other->end ? visit->end : other->end) - origin - 1;
    char *item = visit->op->flags & IR_PER_GROUP ? alloc_string("the copy")
                                                 : grid_name_item(grid, &conflict->items[side]);
    char *group = grid_name_group(grid, &conflict->items[side]);
    char *object = name_object(ir, visit->object);
    bool names_group = !grid_is_open(grid);
    char *text = alloc_format("%s%s%s, %s, bytes %" PRIu64 "..%" PRIu64 "%s", item,
                              names_group ? " in " : "", names_group ? group : "", object, first,
                              last, visit->kind >= VISIT_ATOMIC_READ ? ", atomically" : "");
    free(item);
    free(group);
    free(object);
    return text;
}

void race_report(const struct kernel_code *code, const struct kernel_launch *launch,
                 const struct grid *grid, const struct conflict *conflict, struct hazards *hazards)
{
    const struct visit *sides = conflict->sides;
    const struct advice *advice = advice_for(grid, conflict);
    bool both_write = sides[1].kind == VISIT_WRITE || sides[1].kind == VISIT_ATOMIC_WRITE;
    const char *what = advice == &different_values
                           ? "two work-items store different values in the same bytes"
                       : both_write ? "two work-items write the same bytes"
                       : advice == &in_one_group
                           ? "a work-item reads bytes that another writes, with no barrier between,"
                           : "a work-item reads bytes that another writes";
    struct kernel_hazard *hazard =
        hazard_add(hazards, KERNEL_WORK_ITEM_RACE, !conflict->doubt, advice,
                   alloc_format("%s in kernel %s", what, code->name));
    for (int side = 0; side < 2; side++)
        hazard_add_witness(hazard, !side || both_write ? "write" : "read",
                           code_place(code, sides[side].op),
                           describe_side(&code->ir, launch, grid, conflict, side));
}

void race_report_undecided(const struct kernel_code *code, const struct visit *visit,
                           struct hazards *hazards)
{
    const struct kernel_place *place = code_place(code, visit->op);
    char *object = name_object(&code->ir, visit->object);
    char *where = place ? alloc_format(" at %s:%" PRIu32, place->file, place->line) : NULL;
    hazards_leave_unchecked(
        hazards, "work-item-race cannot tell whether the %s of %s%s in kernel %s races, as %s",
        visit->kind == VISIT_READ || visit->kind == VISIT_ATOMIC_READ ? "read" : "write", object,
        where ? where : "", code->name, visit->doubt);
    free(object);
    free(where);
}
