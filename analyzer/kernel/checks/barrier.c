#include "kernel/checks/barrier.h"

#include "kernel/checks/groups.h"

enum { MAX_STEPS = 5000000, PATIENCE = 64, MAX_PARTS = 16384 };

static bool may_vary(const struct ir *ir, const struct ir_op *barrier, uint32_t argument)
{
    return ir->ops.items[ir_operand(ir, barrier, argument)].traits & IR_VARYING;
}

static bool may_differ(const struct ir *ir, const struct ir_op *barrier)
{
    for (uint32_t i = 0; i < barrier->operands.count; i++)
        if (may_vary(ir, barrier, i))
            return true;
    return ir->blocks.items[barrier->block].traits & IR_VARYING;
}

struct barriers barriers_find(const struct ir *ir, const bool *waits)
{
    struct barriers barriers = {NULL, alloc_zeroed(ir->blocks.count, sizeof(bool)), waits, NULL};
    uint8_t *interests = alloc_zeroed(ir->ops.count, 1);
    bool has_any = false;
    for (size_t id = 0; id < ir->ops.count; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        if (op->code != IR_BARRIER || ir->blocks.items[op->block].is_dead || !may_differ(ir, op))
            continue;
        if (op->flags & IR_MAY_ORDER) {
            if (strstr(ir->bytes.items + op->object, "sub_group_barrier"))
                barriers.unfollowed = op;
            continue;
        }
        interests[id] = SLICE_WATCHES;
        has_any = true;
        barrier_mark_controllers(ir, op->block, barriers.controls);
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

static uint64_t turns_around(const struct machine *machine, const struct ir_op *barrier)
{
    const struct ir_block *blocks = machine->slice->ir->blocks.items;
    uint64_t turns = 0;
    for (uint32_t loop = blocks[barrier->block].loop; loop != IR_NONE; loop = blocks[loop].outer)
        turns = key_with(turns, machine->loops.items[loop].number);
    return turns;
}

/* False, with the split set, if an argument differs within the groups of the box. */
static bool read_arguments(struct journey *journey, struct machine *machine,
                           const struct step *step, uint64_t *key)
{
    unsigned local_axes = 0;
    for (unsigned axis = 0; axis < machine->box.axis_count; axis++)
        local_axes |= (unsigned)(machine->box.axes[axis].id < GROUP_IDS) << axis;
    *key = 1;
    for (uint32_t i = 0; *key && i < step->op->operands.count; i++) {
        const struct value *value = machine_operand(machine, step, i);
        if (!may_vary(machine->slice->ir, step->op, i))
            continue;
        if (machine->is_in_doubt || value_is_vague(value)) {
            *key = 0;
        } else if (value->kind == VALUE_SPLIT || value->axes & local_axes) {
            machine->split = value->kind == VALUE_SPLIT
                                 ? value->split
                                 : box_halve(&machine->box, value->axes & local_axes);
            return false;
        } else {
            *key = key_with(key_with(*key, value->base), value->constant);
        }
    }
    if (!*key)
        journey->unsure_arguments = step->op;
    return true;
}

static bool watch_barrier(struct observer *observer, struct machine *machine,
                          const struct step *step)
{
    struct journey *journey = (struct journey *)observer;
    uint64_t arguments;
    if (!read_arguments(journey, machine, step, &arguments))
        return false;
    uint64_t turns = machine->is_in_doubt ? 0 : turns_around(machine, step->op);
    journey->digest =
        key_with(journey->digest, (uintptr_t)step + machine->is_in_doubt + turns + arguments);
    if (journey->unsure_branch != IR_NONE && !journey->unsure_barrier && machine->is_in_doubt)
        journey->unsure_barrier = step->op;
    if (journey->decisions)
        ARRAY_PUSH(&journey->passages,
                   (struct passage){step->op, turns, arguments, machine->is_in_doubt});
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
        (ir_branch_traits(ir, block) & ~(unsigned)IR_INEXACT) >
            (ir_branch_traits(ir, journey->unsure_branch) & ~(unsigned)IR_INEXACT)) {
        journey->unsure_branch = block;
        journey->unsure_barrier = NULL;
    }
}

static void give_up(const struct barrier_check *check)
{
    hazards_leave_open(check->hazards, RULE_BIT(RULE_BARRIER_DIVERGENCE),
                       "all of kernel %s, which runs long", check->code->name);
}

/* Without a launch, the data is not what is missing. */
static void leave_to_data(const struct barrier_check *check, const struct ir_op *barrier,
                          const char *doubt)
{
    if (!check->is_trial)
        leave_op_open(check->hazards, RULE_BIT(RULE_BARRIER_DIVERGENCE), check->code, barrier,
                      IR_NONE, doubt);
}

static enum machine_outcome travel(const struct barrier_check *check, struct journey *journey,
                                   const struct box *box, uint64_t *decisions)
{
    *journey = (struct journey){.observer = {.watch = watch_barrier,
                                             .branch = watch_branch,
                                             .patience = PATIENCE,
                                             .takes_fingerprint = !box->axis_count},
                                .barriers = check->barriers,
                                .box = *box,
                                .unsure_branch = IR_NONE,
                                .decisions = decisions};
    check->machine->observer = &journey->observer;
    check->machine->box = *box;
    enum machine_outcome outcome = machine_run(check->machine);
    journey->fingerprint = check->machine->fingerprint;
    if (outcome == MACHINE_OUT_OF_STEPS)
        give_up(check);
    return outcome;
}

/* Follows two work-items closely, and reports if their barriers differ. */
static void examine_pair(const struct barrier_check *check, const struct box *a,
                         const struct box *b)
{
    struct journey pair[2];
    bool is_complete = true;
    for (int side = 0; side < 2; side++)
        is_complete &=
            travel(check, &pair[side], side ? b : a,
                   alloc_zeroed(check->code->ir.blocks.count, sizeof(uint64_t))) == MACHINE_DONE;
    if (is_complete && pair[0].digest != pair[1].digest)
        barrier_report_difference(check, pair);
    for (int side = 0; side < 2; side++) {
        free(pair[side].decisions);
        ARRAY_FREE(&pair[side].passages);
    }
}

/* Unknown branches agree within a group if all its work-items compute them from the same things. */
static void examine_group(const struct barrier_check *check, struct group group)
{
    const struct grid *grid = &check->machine->grid;
    struct journey first, other;
    for (uint64_t index = 0; index < grid_group_size(grid, group.id) && index < MAX_GROUP_SIZE;
         index++) {
        struct box item = grid_item(grid, group.id, index);
        if (travel(check, index ? &other : &first, &item, NULL) != MACHINE_DONE)
            return;
        if (index && other.unsure_barrier && other.fingerprint != first.fingerprint) {
            barrier_report_doubt(check, &other, &first.box);
            return;
        }
        if (index && other.digest != first.digest) {
            examine_pair(check, &first.box, &item);
            return;
        }
    }
    if (grid_group_size(grid, group.id) > MAX_GROUP_SIZE)
        give_up(check);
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

static void compare_part(const struct barrier_check *check, struct parts *parts, struct part part)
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
        give_up(check);
    parts->are_incomplete = parts->list.count == MAX_PARTS;
    if (!parts->are_incomplete)
        ARRAY_PUSH(&parts->list, part);
}

/* The first and the last box whose barriers depend on an unknown branch. */
struct unsure_boxes {
    struct box first, last;
    const struct ir_op *barrier; /* NULL if there are none */
    bool depend_on_data;
};

/* Every group reads data in the same way, so two stand for the rest. A branch that only compares an
 * id with a float may cut through any group. */
static void examine_unsure(const struct barrier_check *check, const struct unsure_boxes *unsure)
{
    const struct hazards *hazards = check->hazards;
    const struct grid *grid = &check->machine->grid;
    struct group last;
    if (grid_group_size(grid, (uint64_t[3]){0}) == 1)
        return;
    for (unsigned d = 0; d < 3; d++) {
        struct region ids = box_ids(&unsure->last, GROUP_IDS + d);
        last.id[d] = region_end(&ids) - 1;
    }
    examine_group(check, box_first_group(&unsure->first));
    if (!hazards->list.count)
        examine_group(check, last);
    for (uint64_t at = 0; !unsure->depend_on_data && at < grid_group_count(grid) &&
                          !hazards->list.count && !hazards->open_rules;
         at++)
        examine_group(check, grid_group(grid, at));
    if (hazards->list.count || (unsure->depend_on_data && grid_group_count(grid) > 2))
        leave_to_data(
            check, unsure->barrier,
            "whether work-items reach it depends on a value that each obtains for itself");
}

static void examine_launch(const struct barrier_check *check)
{
    struct machine *machine = check->machine;
    const size_t *found = &check->hazards->list.count;
    struct parts parts = {0};
    struct unsure_boxes unsure = {0};
    for (machine_start_boxes(machine); !*found && machine_next_box(machine);) {
        struct box box = machine->box;
        struct journey journey;
        enum machine_outcome outcome = travel(check, &journey, &box, NULL);
        if (outcome == MACHINE_OUT_OF_STEPS)
            break;
        if (outcome == MACHINE_DONE && journey.unsure_arguments)
            leave_to_data(check, journey.unsure_arguments,
                          "its arguments may differ within a group");
        if (outcome == MACHINE_DONE && journey.unsure_barrier) {
            unsure.first = unsure.barrier ? unsure.first : box;
            unsure.last = box;
            unsure.barrier = journey.unsure_barrier;
            unsure.depend_on_data |=
                ir_branch_traits(&check->code->ir, journey.unsure_branch) & IR_LOADED;
        }
        if (outcome == MACHINE_DONE && !holds_whole_groups(&machine->grid, &box))
            compare_part(check, &parts, (struct part){box, journey.digest});
    }
    if (unsure.barrier && !*found)
        examine_unsure(check, &unsure);
    ARRAY_FREE(&parts.list);
}

static void check_launch(struct barrier_check *check, const struct kernel_launch *launch)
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
static void check_trials(struct barrier_check *check)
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
        hazards_leave_open(check->hazards, RULE_BIT(RULE_BARRIER_DIVERGENCE),
                           "a barrier in kernel %s, as only a launch shows whether whole groups "
                           "take the branch around it",
                           check->code->name);
}

void barriers_check(struct kernel_code *code, const struct barriers *barriers,
                    const struct kernel_launch *launch, struct hazards *hazards)
{
    struct barrier_check check = {code, &code->interpreter->machine, barriers, hazards, !launch};
    if (barriers->slice && launch)
        check_launch(&check, launch);
    else if (barriers->slice)
        check_trials(&check);
    if (barriers->unfollowed)
        leave_to_data(&check, barriers->unfollowed,
                      "the size of a sub-group is the driver's choice");
}
