/* barrier-divergence: do all work-items of each group pass the same barriers? */
#include "kernel/checks/hazard.h"

#include <inttypes.h>

enum { MAX_STEPS = 5000000, PATIENCE = 64, MAX_PARTS = 16384, MAX_GROUP_SIZE = 4096 };

#define UNDEFINED                                                                                \
    "Every work-item of a group must reach a barrier if any does, and equally often. Otherwise " \
    "the result is undefined: some devices hang, and others let the rest pass with nothing "     \
    "ordered."
#define HOIST                                                                                      \
    "make the branch the same for the whole group, or move the barrier out of it: guard the work " \
    "before and after the barrier, and let every work-item call the barrier itself."

static const struct advice on_ids = {UNDEFINED, HOIST};
static const struct advice on_open_size = {
    UNDEFINED " The launch gives no local size, so the driver decides whether these work-items "
              "share a group.",
    "pass a local size that keeps whole groups on one side of the branch, or " HOIST};
static const struct advice on_trial = {
    UNDEFINED " This was found with a typical local size, not with a real launch.", HOIST};
static const struct advice on_data = {
    UNDEFINED " Here the branch depends on a value that each work-item obtains for itself, and the "
              "trace does not show whether those values agree.",
    "decide once for the group: read the value at an address that depends only on the group, or "
    "let "
    "one work-item store it in local memory before a barrier. Or loop to the largest count, and "
    "guard the work but not the barrier."};
static const struct advice on_lock = {
    "The barrier is inside a loop that retries a lock. The work-item that wins leaves the loop "
    "while "
    "the others come back to the barrier, so they do not all call it equally often, which is "
    "undefined. A device that only counts arrivals, as NVIDIA's do, pairs this barrier with "
    "whichever "
    "one the winner reaches next, so the barriers seem to be ignored; others hang.",
    "drop the lock and the loop, and keep barriers outside anything that work-items leave at "
    "different times. Use one atomic operation such as atomic_add(), a compare-and-swap loop with "
    "no "
    "barrier in it, or a reduction in local memory; then call barrier() once, after it."};

static const char too_long[] = "barrier-divergence followed only a part of a kernel that runs long";

struct passage {
    const struct ir_op *barrier;
    bool is_doubtful;
};

/* What a box or a work-item did. */
struct journey {
    struct observer observer;
    const struct barriers *barriers;
    struct box box;
    uint64_t digest, fingerprint;
    uint32_t unsure_branch; /* a varying one whose way is unknown, or IR_NONE */
    const struct ir_op *unsure_barrier;
    /* Only for a witness. */
    uint64_t *decisions; /* by block */
    ARRAY(struct passage) passages;
};

struct check {
    struct kernel_code *code;
    struct machine *machine;
    const struct barriers *barriers;
    struct hazards *hazards;
    bool is_trial;
};

static void mark_controllers(const struct ir *ir, uint32_t start, bool *controls)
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

struct barriers barriers_find(const struct ir *ir, const bool *waits)
{
    struct barriers barriers = {NULL, alloc_zeroed(ir->blocks.count, sizeof(bool)), waits};
    uint8_t *interests = alloc_zeroed(ir->ops.count, 1);
    bool has_any = false;
    for (size_t id = 0; id < ir->ops.count; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        const struct ir_block *block = &ir->blocks.items[op->block];
        if (op->code != IR_BARRIER || op->flags & IR_MAY_ORDER || block->is_dead ||
            !(block->traits & IR_VARYING))
            continue;
        interests[id] = SLICE_WATCHES;
        has_any = true;
        mark_controllers(ir, op->block, barriers.controls);
    }
    if (has_any)
        barriers.slice = slice_new(ir, interests, true);
    free(interests);
    return barriers;
}

void barriers_free(struct barriers *barriers)
{
    slice_free(barriers->slice);
    free(barriers->controls);
}

static bool watch_barrier(struct observer *observer, struct machine *machine,
                          const struct step *step)
{
    struct journey *journey = (struct journey *)observer;
    journey->digest = key_with(journey->digest, (uintptr_t)step + machine->is_in_doubt);
    if (journey->unsure_branch != IR_NONE && !journey->unsure_barrier && machine->is_in_doubt)
        journey->unsure_barrier = step->op;
    if (journey->decisions)
        ARRAY_PUSH(&journey->passages, (struct passage){step->op, machine->is_in_doubt});
    return true;
}

static void watch_branch(struct observer *observer, uint32_t block, uint32_t taken)
{
    struct journey *journey = (struct journey *)observer;
    const struct ir *ir = journey->barriers->slice->ir;
    if (journey->decisions)
        journey->decisions[block] = key_with(journey->decisions[block], taken);
    if (taken != IR_NONE || !journey->barriers->controls[block] ||
        !(ir_branch_traits(ir, block) & IR_VARYING))
        return;
    /* A branch on data is the likelier culprit. */
    if (journey->unsure_branch == IR_NONE ||
        ir_branch_traits(ir, block) > ir_branch_traits(ir, journey->unsure_branch)) {
        journey->unsure_branch = block;
        journey->unsure_barrier = NULL;
    }
}

static enum machine_outcome travel(const struct check *check, struct journey *journey,
                                   const struct box *box, uint64_t *decisions)
{
    *journey =
        (struct journey){.observer = {watch_barrier, watch_branch, PATIENCE, !box->axis_count},
                         .barriers = check->barriers,
                         .box = *box,
                         .unsure_branch = IR_NONE,
                         .decisions = decisions};
    check->machine->observer = &journey->observer;
    check->machine->box = *box;
    enum machine_outcome outcome = machine_run(check->machine);
    journey->fingerprint = check->machine->fingerprint;
    if (outcome == MACHINE_OUT_OF_STEPS)
        check->hazards->unchecked = too_long;
    return outcome;
}

static const struct kernel_place *branch_place(const struct check *check, uint32_t block)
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

static char *describe_counts(const struct check *check, const struct journey *pair,
                             const struct ir_op *barrier)
{
    const struct grid *grid = &check->machine->grid;
    size_t counts[] = {times_passed(&pair[0], barrier), times_passed(&pair[1], barrier)};
    size_t more = counts[1] > counts[0];
    char *first = grid_name_item(grid, &pair[more].box),
         *second = grid_name_item(grid, &pair[!more].box);
    char *group = grid_name_group(grid, &pair[0].box);
    char *where = grid_is_open(grid) ? alloc_string("") : alloc_format("in %s, ", group);
    char *text =
        counts[0] == counts[1]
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

static void report_difference(const struct check *check, const struct journey *pair)
{
    const struct ir *ir = &check->code->ir;
    bool is_certain = true;
    const struct ir_op *barrier = NULL;
    for (size_t at = 0; !barrier; at++) {
        struct passage next[2] = {{NULL, false}, {NULL, false}};
        for (int side = 0; side < 2; side++)
            if (at < pair[side].passages.count)
                next[side] = pair[side].passages.items[at];
        is_certain &= !next[0].is_doubtful && !next[1].is_doubtful;
        if (next[0].barrier != next[1].barrier || next[0].is_doubtful != next[1].is_doubtful)
            barrier = next[0].barrier ? next[0].barrier : next[1].barrier;
    }
    const struct advice *advice = check->is_trial                       ? &on_trial
                                  : grid_is_open(&check->machine->grid) ? &on_open_size
                                  : is_certain                          ? &on_ids
                                                                        : &on_data;
    struct kernel_hazard *hazard =
        hazard_add(check->hazards, KERNEL_BARRIER_DIVERGENCE, advice == &on_ids, advice,
                   alloc_format("work-items of one group %s about %s() in kernel %s",
                                advice == &on_ids ? "disagree" : "may disagree",
                                ir->bytes.items + barrier->object, check->code->name));
    hazard_add_witness(hazard, "barrier", code_place(check->code, barrier),
                       describe_counts(check, pair, barrier));
    bool *controls = alloc_zeroed(ir->blocks.count, sizeof *controls);
    mark_controllers(ir, barrier->block, controls);
    for (uint32_t block = 0; block < ir->blocks.count && hazard->witness_count == 1; block++)
        if (controls[block] && pair[0].decisions[block] != pair[1].decisions[block] &&
            ir_branch_traits(ir, block) & IR_VARYING)
            hazard_add_witness(hazard, "branch", branch_place(check, block),
                               alloc_string("where they part"));
    free(controls);
}

static void report_doubt(const struct check *check, const struct journey *unsure,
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
        hazard_add(check->hazards, KERNEL_BARRIER_DIVERGENCE, false, advice, message);
    char *first = grid_name_item(grid, other), *second = grid_name_item(grid, &unsure->box);
    hazard_add_witness(hazard, "barrier", code_place(check->code, barrier), NULL);
    hazard_add_witness(hazard, "branch", branch_place(check, unsure->unsure_branch),
                       alloc_format("%s and %s can go different ways", first, second));
    free(first);
    free(second);
}

/* Follows two work-items closely, and reports if their barriers differ. */
static void examine_pair(const struct check *check, const struct box *a, const struct box *b)
{
    struct journey pair[2];
    bool is_complete = true;
    for (int side = 0; side < 2; side++)
        is_complete &=
            travel(check, &pair[side], side ? b : a,
                   alloc_zeroed(check->code->ir.blocks.count, sizeof(uint64_t))) == MACHINE_DONE;
    if (is_complete && pair[0].digest != pair[1].digest)
        report_difference(check, pair);
    for (int side = 0; side < 2; side++) {
        free(pair[side].decisions);
        ARRAY_FREE(&pair[side].passages);
    }
}

/* Unknown branches agree within a group if all its work-items compute them from the same things. */
static void examine_group(const struct check *check, const uint64_t group[3])
{
    const struct grid *grid = &check->machine->grid;
    struct journey first, other;
    for (uint64_t index = 0; index < grid_group_size(grid, group) && index < MAX_GROUP_SIZE;
         index++) {
        struct box item = grid_item(grid, group, index);
        if (travel(check, index ? &other : &first, &item, NULL) != MACHINE_DONE)
            return;
        if (index && other.unsure_barrier && other.fingerprint != first.fingerprint) {
            report_doubt(check, &other, &first.box);
            return;
        }
        if (index && other.digest != first.digest) {
            examine_pair(check, &first.box, &item);
            return;
        }
    }
}

struct part {
    struct box box;
    uint64_t digest;
};

/* Gives a work-item of each part, both in one group, if there is such a group. */
static bool find_neighbours(const struct part *a, const struct part *b, struct box items[2])
{
    items[0] = a->box;
    items[1] = b->box;
    items[0].axis_count = items[1].axis_count = 0;
    for (unsigned id = GROUP_IDS; id < IDS; id++) {
        struct region mine = box_ids(&a->box, id), theirs = box_ids(&b->box, id);
        uint64_t end;
        if (region_meet(&mine, &theirs, &items[0].origin[id], &end) != REGION_MEET)
            return false;
        items[1].origin[id] = items[0].origin[id];
    }
    return true;
}

static bool holds_whole_groups(const struct grid *grid, const struct box *box)
{
    uint64_t size = 1;
    for (uint32_t axis = 0; axis < box->axis_count; axis++)
        size *= box->axes[axis].id < GROUP_IDS ? box->axes[axis].count : 1;
    return size == grid_group_size(grid, box->origin + GROUP_IDS);
}

/* The boxes that hold only a part of each of their groups. */
struct parts {
    ARRAY(struct part) list;
    bool differ, are_incomplete;
};

static void compare_part(const struct check *check, struct parts *parts, struct part part)
{
    parts->differ |= parts->list.count && parts->list.items[0].digest != part.digest;
    for (size_t i = 0; parts->differ && i < parts->list.count && !check->hazards->list.count; i++) {
        struct box items[2];
        check->machine->steps_left--;
        if (parts->list.items[i].digest != part.digest &&
            find_neighbours(&parts->list.items[i], &part, items))
            examine_pair(check, &items[0], &items[1]);
    }
    if (parts->differ && parts->are_incomplete)
        check->hazards->unchecked = too_long;
    parts->are_incomplete = parts->list.count == MAX_PARTS;
    if (!parts->are_incomplete)
        ARRAY_PUSH(&parts->list, part);
}

static void examine_last_group(const struct check *check, const struct box *box)
{
    uint64_t last[3];
    for (unsigned d = 0; d < 3; d++) {
        struct region ids = box_ids(box, GROUP_IDS + d);
        last[d] = region_end(&ids) - 1;
    }
    examine_group(check, last);
}

static void examine_launch(const struct check *check)
{
    struct machine *machine = check->machine;
    const size_t *found = &check->hazards->list.count;
    struct parts parts = {0};
    struct box first_unsure = {0}, last_unsure = {0};
    bool is_unsure = false;
    for (machine_start_boxes(machine); !*found && machine_next_box(machine);) {
        struct box box = machine->box;
        struct journey journey;
        enum machine_outcome outcome = travel(check, &journey, &box, NULL);
        if (outcome == MACHINE_OUT_OF_STEPS)
            break;
        if (outcome == MACHINE_DONE && journey.unsure_barrier) {
            first_unsure = is_unsure ? first_unsure : box;
            last_unsure = box;
            is_unsure = true;
        }
        if (outcome == MACHINE_DONE && !holds_whole_groups(&machine->grid, &box))
            compare_part(check, &parts, (struct part){box, journey.digest});
    }
    if (is_unsure && !*found)
        examine_group(check, first_unsure.origin + GROUP_IDS);
    if (is_unsure && !*found)
        examine_last_group(check, &last_unsure);
    ARRAY_FREE(&parts.list);
}

static void check_launch(struct check *check, const struct kernel_launch *launch)
{
    int64_t steps = code_borrow_steps(check->code, MAX_STEPS);
    if (machine_load(check->machine, check->barriers->slice, launch, NULL, steps))
        examine_launch(check);
    code_return_steps(check->code, check->machine->steps_left);
}

static bool asks_for_rows(const struct slice *slice)
{
    const struct ir *ir = slice->ir;
    ARRAY_FOREACH (step, &slice->steps)
        if ((step->op->code == IR_LOCAL_ID || step->op->code == IR_GLOBAL_ID) &&
            ir->ops.items[ir_operand(ir, step->op, 0)].number)
            return true;
    return false;
}

/* With no launch, a hazard counts if it shows with unknown arguments at two common local sizes. */
static void check_trials(struct check *check)
{
    static const uint32_t sizes[2][2][3] = {{{256, 1, 1}, {64, 1, 1}}, {{16, 16, 2}, {8, 8, 2}}};
    const uint32_t *required = check->code->ir.header.required_size;
    for (int trial = 0; trial < 2 && (!trial || check->hazards->list.count); trial++) {
        const uint32_t *size =
            *required ? required : sizes[asks_for_rows(check->barriers->slice)][trial];
        struct kernel_launch launch = {.geometry.dimensions = size[1] * size[2] > 1 ? 3 : 1};
        for (unsigned d = 0; d < 3; d++)
            launch.geometry.global[d] = launch.geometry.local[d] = size[d];
        hazards_free(check->hazards);
        check_launch(check, &launch);
    }
    if (!check->hazards->list.count)
        check->hazards->unchecked = "a barrier lies under a branch on work-item ids, and only a "
                                    "launch shows whether whole groups take it";
}

void barriers_check(struct kernel_code *code, const struct barriers *barriers,
                    const struct kernel_launch *launch, struct hazards *hazards)
{
    struct check check = {code, &code->analyzer->machine, barriers, hazards, !launch};
    if (launch)
        check_launch(&check, launch);
    else
        check_trials(&check);
}
