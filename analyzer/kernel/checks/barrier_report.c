#include "kernel/checks/barrier_report.h"

#include "kernel/checks/groups.h"
#include "kernel/checks/spots.h"

#define UNDEFINED                                                                                \
    "Every work-item of a group must reach a barrier if any does, and equally often. Otherwise " \
    "the result is undefined: some devices hang, and others let the rest pass with nothing "     \
    "ordered."
#define HOIST                                                                                      \
    "make the branch the same for the whole group, or move the barrier out of it: guard the work " \
    "before and after the barrier, and let every work-item call the barrier itself."

static const struct advice on_ids = {UNDEFINED, HOIST};
static const struct advice on_arguments = {
    "The work-items of a group make this call together, and must all give it the same arguments. "
    "Otherwise the result is undefined: a device may use those of any one of them.",
    "compute the arguments from the group's id, not from a work-item's."};
static const struct advice on_open_size = {
    UNDEFINED " The launch gives no local size, so the driver decides whether these work-items "
              "share a group.",
    "pass a local size that keeps whole groups on one side of the branch, or " HOIST};
static const struct advice on_trial = {
    UNDEFINED " This was found with a typical local size, not with a real launch.", HOIST};
static const struct advice on_turns = {
    "The work-items call the barrier equally often, but in different turns of a loop. OpenCL asks "
    "that all of them reach it in the same turn. A device that only counts arrivals lets this "
    "pass.",
    HOIST};
static const struct advice on_data = {
    UNDEFINED " Here the branch depends on a value that each work-item obtains for itself, and the "
              "trace does not show whether those values agree.",
    "decide once for the group: read the value at an address that depends only on the group, or "
    "let one work-item store it in local memory before a barrier. Or loop to the largest count, "
    "and guard the work but not the barrier."};
static const struct advice on_lock = {
    "The barrier is inside a loop that retries a lock. The work-item that wins leaves the loop "
    "while the others come back to the barrier, so they do not all call it equally often, which is "
    "undefined. A device that only counts arrivals, as NVIDIA's do, pairs this barrier with "
    "whichever one the winner reaches next, so the barriers seem to be ignored; others hang.",
    "drop the lock and the loop, and keep barriers outside anything that work-items leave at "
    "different times. Use one atomic operation such as atomic_add(), a compare-and-swap loop with "
    "no barrier in it, or a reduction in local memory; then call barrier() once, after it."};

void barrier_mark_controllers(const struct ir *ir, uint32_t start, bool *controls)
{
    ARRAY(uint32_t) work = {0};
    ARRAY_PUSH(&work, start);
    while (work.count) {
        uint32_t block = work.items[--work.count];
        IR_FOREACH (controller, ir, ir->blocks.items[block].controllers)
            if (!controls[controller]) {
                controls[controller] = true;
                ARRAY_PUSH(&work, controller);
            }
    }
    ARRAY_FREE(&work);
}

static char *name_in_box(const struct barrier_check *check, const struct box *box,
                         char *(*name)(const struct grid *, const struct execute_event *))
{
    struct execute_event event =
        event_at(check->code, &check->machine->grid, box, check->code->ir.ops.items);
    return name(&check->machine->grid, &event);
}

/* A trial's grid is made up. */
static void place_item(const struct barrier_check *check, struct kernel_hazard *hazard,
                       const struct box *box, const char *deed)
{
    const struct grid *grid = &check->machine->grid;
    struct execute_event event = event_at(check->code, grid, box, check->code->ir.ops.items);
    if (!check->is_trial)
        spot_add_item(hazard, grid, &event, deed);
}

static const struct kernel_place *branch_place(const struct barrier_check *check, uint32_t block)
{
    const struct ir *ir = &check->code->ir;
    return code_place(check->code, &ir->ops.items[ir_condition(ir, block)]);
}

static size_t times_passed(const struct journey *journey, const struct ir_op *barrier)
{
    size_t count = 0;
    ARRAY_FOREACH (passage, &journey->passages)
        count += passage->barrier == barrier;
    return count;
}

static char *describe_counts(const struct barrier_check *check, const struct journey *pair,
                             const struct ir_op *barrier, bool is_about_arguments)
{
    const struct grid *grid = &check->machine->grid;
    size_t counts[] = {times_passed(&pair[0], barrier), times_passed(&pair[1], barrier)};
    size_t more = counts[1] > counts[0];
    char *first = name_in_box(check, &pair[more].box, name_item),
         *second = name_in_box(check, &pair[!more].box, name_item);
    char *group = name_in_box(check, &pair[0].box, name_group);
    char *where = grid_is_open(grid) ? alloc_string("") : alloc_format("in %s, ", group);
    char *text =
        is_about_arguments
            ? alloc_format("%s%s and %s give different arguments", where, first, second)
        : counts[0] == counts[1]
            ? alloc_format("%s%s and %s reach it at different points", where, first, second)
        : !counts[!more] ? alloc_format("%s%s reaches it and %s does not", where, first, second)
                         : alloc_format("%s%s reaches it %zu times and %s only %zu", where, first,
                                        counts[more], second, counts[!more]);
    free(first);
    free(second);
    free(group);
    free(where);
    return text;
}

static void place_pair(const struct barrier_check *check, struct kernel_hazard *hazard,
                       const struct journey *pair, const struct ir_op *barrier,
                       bool is_about_arguments)
{
    size_t counts[] = {times_passed(&pair[0], barrier), times_passed(&pair[1], barrier)};
    size_t more = counts[1] > counts[0];
    place_item(check, hazard, &pair[more].box, "reaches the call");
    place_item(check, hazard, &pair[!more].box,
               is_about_arguments       ? "gives other arguments"
               : counts[0] == counts[1] ? "reaches it at another point"
               : counts[!more]          ? "reaches it less often"
                                        : "does not reach it");
}

struct difference {
    const struct ir_op *barrier;
    const struct advice *advice;
};

static struct passage passage_at(const struct journey *journey, size_t at)
{
    return at < journey->passages.count ? journey->passages.items[at] : (struct passage){0};
}

/* The first barrier that only one passes; failing that, the first that they pass in other turns. */
static struct difference find_difference(const struct journey pair[2])
{
    struct difference in_turns = {NULL, &on_turns};
    bool is_certain = true;
    for (size_t at = 0; at < pair[0].passages.count || at < pair[1].passages.count; at++) {
        struct passage a = passage_at(&pair[0], at), b = passage_at(&pair[1], at);
        is_certain &= !a.is_doubtful && !b.is_doubtful;
        if (a.barrier != b.barrier || a.is_doubtful != b.is_doubtful)
            return (struct difference){a.barrier ? a.barrier : b.barrier,
                                       is_certain ? &on_ids : &on_data};
        if (is_certain && a.arguments && b.arguments && a.arguments != b.arguments &&
            !in_turns.barrier)
            return (struct difference){a.barrier, &on_arguments};
        if (a.turns != b.turns && !in_turns.barrier)
            in_turns.barrier = a.barrier;
    }
    return in_turns;
}

void barrier_report_difference(const struct barrier_check *check, const struct journey pair[2])
{
    const struct ir *ir = &check->code->ir;
    struct difference difference = find_difference(pair);
    const struct ir_op *barrier = difference.barrier;
    if (!barrier)
        return;
    const struct advice *advice = check->is_trial                       ? &on_trial
                                  : grid_is_open(&check->machine->grid) ? &on_open_size
                                                                        : difference.advice;
    bool is_proven = advice == &on_ids || advice == &on_arguments;
    bool is_about_arguments = difference.advice == &on_arguments;
    struct kernel_hazard *hazard =
        hazard_add(check->hazards, RULE_BARRIER_DIVERGENCE, is_proven, advice,
                   alloc_format("work-items of one group %s about %s%s() in kernel %s",
                                is_proven ? "disagree" : "may disagree",
                                is_about_arguments ? "the arguments of " : "",
                                ir->bytes.items + barrier->object, check->code->name));
    hazard_add_witness(hazard, "barrier", code_place(check->code, barrier),
                       describe_counts(check, pair, barrier, is_about_arguments));
    place_pair(check, hazard, pair, barrier, is_about_arguments);
    bool *controls = alloc_zeroed(ir->blocks.count, sizeof *controls);
    barrier_mark_controllers(ir, barrier->block, controls);
    for (uint32_t block = 0;
         block < ir->blocks.count && hazard->witness_count == 1 && !is_about_arguments; block++)
        if (controls[block] && pair[0].decisions[block] != pair[1].decisions[block] &&
            ir_branch_traits(ir, block) & IR_VARYING)
            hazard_add_witness(hazard, "branch", branch_place(check, block),
                               alloc_string("where they part"));
    free(controls);
}

void barrier_report_doubt(const struct barrier_check *check, const struct journey *unsure,
                          const struct box *other)
{
    const struct ir *ir = &check->code->ir;
    const struct grid *grid = &check->machine->grid;
    bool is_loaded = ir_branch_traits(ir, unsure->unsure_branch) & IR_LOADED, is_in_lock = false;
    if (check->is_trial && !is_loaded)
        return;
    const struct ir_op *barrier = unsure->unsure_barrier;
    for (uint32_t loop = ir->blocks.items[barrier->block].loop; loop != IR_NONE;
         loop = ir->blocks.items[loop].outer)
        is_in_lock |= check->barriers->waits[loop] && ir_in_loop(ir, loop, unsure->unsure_branch);
    const char *function = ir->bytes.items + barrier->object, *kernel = check->code->name;
    char *message =
        is_in_lock
            ? alloc_format("%s() is inside a spin loop in kernel %s, which work-items leave at "
                           "different times",
                           function, kernel)
            : alloc_format("work-items of one group may disagree about %s() in kernel %s", function,
                           kernel);
    const struct advice *advice = is_in_lock                         ? &on_lock
                                  : grid_is_open(grid) && !is_loaded ? &on_open_size
                                                                     : &on_data;
    struct kernel_hazard *hazard =
        hazard_add(check->hazards, RULE_BARRIER_DIVERGENCE, false, advice, message);
    char *first = name_in_box(check, other, name_item),
         *second = name_in_box(check, &unsure->box, name_item);
    hazard_add_witness(hazard, "barrier", code_place(check->code, barrier), NULL);
    hazard_add_witness(hazard, "branch", branch_place(check, unsure->unsure_branch),
                       alloc_format("%s and %s can go different ways", first, second));
    place_item(check, hazard, other, "may go one way");
    place_item(check, hazard, &unsure->box, "may go the other");
    free(first);
    free(second);
}
