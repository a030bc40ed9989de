#include "kernel/checks/race_report.h"

#include "kernel/checks/groups.h"
#include "kernel/checks/spots.h"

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
static const struct advice beside_an_atomic = {
    "An atomic operation is safe only beside other atomic ones. Nothing orders it with the plain "
    "store, so either may come last.",
    "make the store before the launch, or before a barrier if both work-items are in one group; or "
    "make it atomic too, if either order will do."};

static const struct advice doubtful[] = {
    [RACE_SAME_VALUE] = {"Both store the same value, so devices give the expected result in "
                         "practice, but OpenCL still counts unordered stores as a data race.",
                         ONE_WRITER},
    [RACE_UNKNOWN_VALUES] =
        {"Nothing orders the two stores. The trace does not show whether they store the same "
         "value; if not, which one remains depends on the device and the run. OpenCL counts either "
         "case as a data race.",
         ONE_WRITER},
    [RACE_VOLATILE_READ] =
        {"A volatile read is not atomic, so it races with the atomic update, though on most "
         "devices it sees either the old value or the new.",
         "read the value atomically, with atomic_load() or with atomic_or(p, 0); or put a barrier "
         "between the update and the read."},
    [RACE_OPEN_SIZE] =
        {"A barrier lies between the accesses, but it orders them only if the work-items share a "
         "group. The launch gives no local size, so the driver decides that.",
         "write the results to a second buffer, split the kernel into two launches at the barrier, "
         "or launch it as a single work-group."},
    [RACE_CUSTOMARY] = {"Only a fence, a volatile access or a relaxed atomic lies between the "
                        "accesses. Many devices order them so, but OpenCL does not promise it.",
                        "give the barrier the flag for this memory. Between work-groups, use a "
                        "release and an acquire of device scope, or a second launch."},
    [RACE_INEXACT] = {
        "Nothing orders the two accesses. This is a warning because their addresses rest on a "
        "result that the device may compute otherwise.",
        "give each work-item its own element whatever the rounding, or use an atomic operation."}};

static const struct advice by_gap[] = {
    [EXECUTE_NO_FENCE] =
        {"A barrier lies between the accesses, but it orders only the memory that its flags name, "
         "and they leave this memory out. It can seem to work on a device that ignores the flags.",
         "add the flag to the barrier: CLK_LOCAL_MEM_FENCE for local memory, CLK_GLOBAL_MEM_FENCE "
         "for global, or both, joined by `|`."},
    [EXECUTE_NARROW_SCOPE] = {"Both accesses are atomic, but the scope of one leaves the other "
                              "work-item out, so they race as plain accesses do.",
                              "use memory_scope_device between work-groups, and at least "
                              "memory_scope_work_group between sub-groups."},
    [EXECUTE_LOCK_STEP] =
        {"The code relies on neighbours running in lockstep. Neither volatile nor a barrier of "
         "sub-groups orders work-items of different sub-groups, and the size of a sub-group is the "
         "device's choice.",
         "call barrier() between the two accesses, where every work-item of the group reaches it."},
    [EXECUTE_NO_RELEASE] = {
        "An atomic operation puts the accesses one after the other in time, but without a release "
        "and an acquire the first need not be visible to the second.",
        "store the flag with memory_order_release and load it with memory_order_acquire, in a "
        "scope that holds both work-items."}};
static const struct advice in_the_next_turn = {
    "The barrier between the two lines orders them within one turn of the loop. Nothing holds back "
    "a work-item that has finished the turn, so it can start the next while others are still in "
    "this one.",
    "add a second barrier() after the last of these accesses in the loop, where every work-item "
    "reaches it."};

static bool orders_group(const struct ir_op *op)
{
    return op->code == IR_BARRIER && !(op->flags & (IR_MAY_ORDER | IR_UNORDERING));
}

/* Where in the kernel an access lies, as far as its line tells. */
struct stretch {
    const struct ir_op *op;      /* NULL if no access has that line */
    const struct ir_op *barrier; /* the last one before it in the code, or NULL */
};

static struct stretch stretch_of(const struct kernel_code *code, const struct execute_event *event,
                                 enum execute_space space)
{
    struct stretch stretch = {NULL, NULL};
    ARRAY_FOREACH (op, &code->ir.ops) {
        const struct kernel_place *place = code_place(code, op);
        if (orders_group(op))
            stretch.barrier = op;
        if (ir_is_access(op) && place && event->place && place->line == event->place->line &&
            !strcmp(place->file, event->place->file) &&
            !(op->uses & IR_ANY_WRITE) == !event_writes(event) &&
            (op->space == IR_IN_ANY ||
             op->space == (space == EXECUTE_LOCAL ? IR_IN_LOCAL : IR_IN_GLOBAL)))
            return (struct stretch){op, stretch.barrier};
    }
    return (struct stretch){NULL, NULL};
}

/* Whether control can get from an op to a later one with no barrier, and without turning back. */
static bool leads_straight_to(const struct ir *ir, const struct ir_op *first,
                              const struct ir_op *second)
{
    bool *is_reached = alloc_zeroed(ir->blocks.count, sizeof *is_reached);
    is_reached[first->block] = true;
    for (const struct ir_op *op = first; op < second; op++) {
        is_reached[op->block] &= !orders_group(op);
        if (op->code == IR_BRANCH && is_reached[op->block])
            IR_FOREACH (next, ir, ir->blocks.items[op->block].successors)
                is_reached[next] = true;
    }
    bool leads = is_reached[second->block];
    free(is_reached);
    return leads;
}

/* Whether a barrier parts the two within each turn of a loop, so that they can only meet when
 * `first` comes round again. */
static bool is_in_next_turn(const struct ir *ir, struct stretch first, struct stretch second)
{
    if (!first.op || !second.op || !second.barrier || second.barrier < first.op)
        return false;
    uint32_t loop = ir->blocks.items[first.op->block].loop;
    while (loop != IR_NONE && !ir_in_loop(ir, loop, second.op->block))
        loop = ir->blocks.items[loop].outer;
    return loop != IR_NONE && !leads_straight_to(ir, first.op, second.op);
}

/* Of the first write in the code that runs straight to this one. */
static uint32_t first_written_line(const struct kernel_code *code, const struct ir_op *write)
{
    const struct ir_op *first = write;
    for (const struct ir_op *op = write;
         op-- > code->ir.ops.items && op->block == write->block && !orders_group(op);)
        if (ir_is_access(op) && op->uses & IR_ANY_WRITE && code_place(code, op))
            first = op;
    return code_place(code, first)->line;
}

/* One barrier cures all that meets between the same barriers in local memory. Writes to global
 * memory that follow each other, as to the members of an element, mostly have one cause. */
static uint64_t bug_of(const struct kernel_code *code, const struct race_story *story,
                       const struct stretch stretches[2])
{
    if (story->targets[0].space != EXECUTE_LOCAL)
        return key_with(target_key(&story->targets[0]),
                        stretches[0].op ? first_written_line(code, stretches[0].op) : 0);
    uint64_t bug = 1;
    for (int side = 0; side < 2; side++) {
        const struct kernel_place *place =
            stretches[side].barrier ? code_place(code, stretches[side].barrier) : NULL;
        bug += key_with(0, place ? place->line : 0);
    }
    return bug;
}

static const struct advice *advice_for(const struct grid *grid, const struct race_story *story)
{
    if (story->doubt)
        return &doubtful[story->doubt];
    if (target_key(&story->targets[0]) != target_key(&story->targets[1]))
        return &aliased;
    bool has_copy = event_is_of_copy(&story->events[0]) || event_is_of_copy(&story->events[1]);
    if (story->gap == EXECUTE_NO_WAIT || (has_copy && story->gap == EXECUTE_NO_BARRIER))
        return &during_a_copy;
    if (by_gap[story->gap].explanation)
        return &by_gap[story->gap];
    if (story->events[1].action == EXECUTE_WRITES)
        return &different_values;
    if (event_writes(&story->events[1]))
        return &beside_an_atomic;
    return story->targets[0].space == EXECUTE_LOCAL ||
                   (grid_group_count(grid) == 1 && !grid_is_open(grid))
               ? &in_one_group
               : &in_global_memory;
}

static const char *headline_for(const struct advice *advice, bool both_write)
{
    if (advice == &different_values)
        return "two work-items store different values in the same bytes";
    if (advice == &beside_an_atomic)
        return "a plain store races with an atomic operation";
    if (advice == &by_gap[EXECUTE_NO_FENCE])
        return "work-items share bytes across a barrier that does not fence that memory";
    if (advice == &during_a_copy)
        return "an asynchronous copy races with another access to its bytes";
    if (advice == &in_the_next_turn)
        return "one turn of a loop races with the next, with no barrier between,";
    if (both_write)
        return "two work-items write the same bytes";
    return advice == &in_one_group
               ? "a work-item reads bytes that another writes, with no barrier between,"
               : "a work-item reads bytes that another writes";
}

static void add_side(struct kernel_hazard *hazard, const struct grid *grid,
                     const struct race_story *story, int side, bool is_ahead)
{
    const struct execute_event *event = &story->events[side];
    char *actor = name_actor(grid, event), *target = name_target(&story->targets[side]),
         *bytes = name_bytes(event->offset, event->size);
    hazard_add_witness(hazard, name_role(event), event->place,
                       alloc_format("%s, %s, %s%s", actor, target, bytes,
                                    is_ahead ? ", in the loop's next turn" : ""));
    spot_set_actor(hazard, grid, event);
    /* The object's size is not always known. */
    if ((uint64_t)event->offset + event->size <= story->targets[side].size)
        spot_set_bytes(hazard, &story->targets[side], event);
    free(actor);
    free(target);
    free(bytes);
}

void race_report(const struct kernel_code *code, const struct grid *grid,
                 const struct race_story *story, struct hazards *hazards)
{
    struct stretch stretches[2];
    bool is_ahead[2];
    for (int side = 0; side < 2; side++)
        stretches[side] = stretch_of(code, &story->events[side], story->targets[side].space);
    for (int side = 0; side < 2; side++)
        is_ahead[side] = story->gap == EXECUTE_NO_BARRIER &&
                         is_in_next_turn(&code->ir, stretches[side], stretches[!side]);
    const struct advice *advice = advice_for(grid, story);
    if ((is_ahead[0] || is_ahead[1]) &&
        (advice == &in_one_group || advice == &different_values || advice == &beside_an_atomic))
        advice = &in_the_next_turn;
    struct kernel_hazard *hazard =
        hazard_add(hazards, RULE_WORK_ITEM_RACE, !story->doubt, advice,
                   alloc_format("%s in kernel %s",
                                headline_for(advice, event_writes(&story->events[1])), code->name));
    hazard->bug = bug_of(code, story, stretches);
    if (story->targets[0].space != EXECUTE_LOCAL)
        hazard->raced_object = target_key(&story->targets[0]);
    hazard->argument = target_argument(&story->targets[0]);
    hazard->blames_launch = hazard->argument != NO_HAZARD_ARGUMENT &&
                            (advice == &aliased || story->gap == EXECUTE_OTHER_GROUP);
    hazard->object = story->targets[0].object;
    for (int side = 0; side < 2; side++)
        add_side(hazard, grid, story, side, is_ahead[side]);
}

void race_report_incident(const struct kernel_code *code, const struct grid *grid,
                          const struct execute_hazard *incident, struct hazards *hazards)
{
    static const enum race_doubt doubts[] = {
        [EXECUTE_CERTAIN] = RACE_PROVEN,      [EXECUTE_SAME_VALUE] = RACE_SAME_VALUE,
        [EXECUTE_INEXACT] = RACE_INEXACT,     [EXECUTE_GUESSED_SIZE] = RACE_OPEN_SIZE,
        [EXECUTE_CUSTOMARY] = RACE_CUSTOMARY, [EXECUTE_VOLATILE_READ] = RACE_VOLATILE_READ};
    const struct execute_event *events = incident->events;
    bool swaps = !event_writes(&events[0]) ||
                 (events[0].action != EXECUTE_WRITES && events[1].action == EXECUTE_WRITES);
    race_report(code, grid,
                &(struct race_story){{events[swaps], events[!swaps]},
                                     {incident->target, incident->target},
                                     incident->gap,
                                     doubts[incident->doubt]},
                hazards);
}
