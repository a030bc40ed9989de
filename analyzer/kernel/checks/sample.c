#include "kernel/checks/sample.h"

#include "kernel/abstract/touch.h"
#include "kernel/checks/copies.h"

enum {
    MAX_STEPS = 12000000,
    STEPS_PER_VISIT = 12, /* which also bounds their number */
    MIN_STEPS_PER_ITEM = 500,
    GROUPS_IN_BUDGET = 3,
    PATIENCE = 16,
    /* After the groups that always run, more follow in order up to these limits. */
    FURTHER_GROUPS = 512,
    FURTHER_ITEMS = 4096,
    FURTHER_STEPS = 300000,
    MAX_LANDMARKS = 8,
    LANDMARK_STEPS = 50000,
    OWN_WRITES_SEARCHED = 32
};

struct sampler {
    struct toucher toucher;
    struct machine *machine;
    struct sample sample;
    int64_t budget, steps_per_group;
    bool is_unsure; /* of a barrier, a copy, or an access that is no visit */
    /* The work-item that is running. */
    struct visit current;
    struct phases {
        uint64_t phase, sub_phase;
    } phases[2]; /* of global memory, and of local */
    size_t first_own_visit;
    ARRAY(struct visit) copies; /* asynchronous ones that have not been waited for */
};

/* Whatever races with a read of the work-item's own write also races with that write. */
static bool reads_own_write(const struct sampler *sampler, const struct visit *read)
{
    for (size_t i = sampler->sample.visits.count, searched = 0;
         i-- > sampler->first_own_visit && searched < OWN_WRITES_SEARCHED; searched++) {
        const struct visit *write = &sampler->sample.visits.items[i];
        if (write->kind == VISIT_WRITE && !write->doubt && write->phase == read->phase &&
            write->sub_phase == read->sub_phase && write->storage == read->storage &&
            write->is_buffer == read->is_buffer && write->start <= read->start &&
            read->end <= write->end)
            return true;
    }
    return false;
}

static enum visit_kind kind_of(const struct ir_op *op)
{
    if (op->uses & (KERNEL_READS | KERNEL_WRITES))
        return op->uses & KERNEL_WRITES ? VISIT_WRITE : VISIT_READ;
    return op->uses & KERNEL_WRITES_ATOMICALLY && op->atomic != IR_ATOMIC_COMPARE
               ? VISIT_ATOMIC_WRITE
               : VISIT_ATOMIC_READ;
}

static struct visit describe_visit(const struct sampler *sampler, const struct step *step,
                                   uint32_t object, uint64_t start)
{
    const struct machine *machine = sampler->machine;
    const struct ir *ir = machine->slice->ir;
    const struct kernel_argument *argument = machine_argument(machine, object);
    const struct value *data =
        step->op->flags & IR_ITEMIZED ? machine_operand(machine, step, IR_DATA) : NULL;
    struct visit visit = sampler->current;
    visit.op = step->op;
    visit.kind = (uint8_t)kind_of(step->op);
    visit.object = object;
    visit.is_buffer = ir->objects.items[object].kind == IR_BUFFER;
    visit.is_local = ir->objects.items[object].kind == IR_LOCAL;
    visit.storage = visit.is_buffer ? argument->storage : object;
    visit.start = start + (visit.is_buffer ? argument->offset - argument->slack : 0);
    visit.phase = sampler->phases[visit.is_local].phase;
    visit.sub_phase = sampler->phases[visit.is_local].sub_phase;
    visit.has_value = data && value_is_constant(data);
    visit.value = visit.has_value ? data->constant : 0;
    if (step->op->flags & IR_PER_GROUP)
        visit.value = copy_event(machine, step);
    if (ir->blocks.items[step->op->block].may_hold_lock)
        visit.doubt = "it follows a loop that may take a lock";
    return visit;
}

static void note_touch(struct toucher *toucher, const struct step *step, uint32_t object,
                       const struct region *region, const char *doubt)
{
    struct sampler *sampler = (struct sampler *)toucher;
    struct machine *machine = sampler->machine;
    struct visit visit = describe_visit(sampler, step, object, region->start);
    if ((step->op->flags & IR_PER_GROUP && visit.item) ||
        (visit.is_local && grid_is_open(&machine->grid)))
        return;
    visit.doubt = visit.doubt ? visit.doubt : doubt;
    struct region_stride runs =
        region->stride_count ? region->strides[0] : (struct region_stride){0, 1};
    for (uint64_t run = 0; run < runs.count && machine->steps_left >= 0; run++) {
        machine->steps_left -= STEPS_PER_VISIT;
        visit.end = visit.start + region->size;
        if (visit.kind != VISIT_READ || !reads_own_write(sampler, &visit))
            ARRAY_PUSH(&sampler->sample.visits, visit);
        if (step->op->flags & IR_PER_GROUP)
            ARRAY_PUSH(&sampler->copies, visit);
        visit.start += runs.stride;
    }
}

/* A copy is still under way after a barrier, unless that may be the wait for it. */
static void carry_copies_past(struct sampler *sampler, const struct step *barrier)
{
    size_t kept = 0;
    ARRAY_FOREACH (copy, &sampler->copies) {
        if (wait_may_end(sampler->machine, barrier, copy->value) ||
            (sampler->machine->steps_left -= STEPS_PER_VISIT) < 0)
            continue;
        copy->phase = sampler->phases[copy->is_local].phase;
        copy->sub_phase = sampler->phases[copy->is_local].sub_phase;
        ARRAY_PUSH(&sampler->sample.visits, *copy);
        sampler->copies.items[kept++] = *copy;
    }
    sampler->copies.count = kept;
}

/* A barrier counts even if it is only possible, and for all memory if its flags are unknown. */
static void pass_barrier(struct sampler *sampler, const struct step *step)
{
    static const unsigned needed[] = {IR_FENCES_GLOBAL | IR_FENCES_IMAGES, IR_FENCES_LOCAL};
    const struct value *fences = machine_operand(sampler->machine, step, 0);
    bool is_partial = step->op->flags & IR_MAY_ORDER;
    sampler->is_unsure |= sampler->machine->is_in_doubt || !value_is_constant(fences) || is_partial;
    sampler->sample.has_sub_phases |= is_partial;
    if (!is_partial)
        sampler->current.barriers = key_with(sampler->current.barriers, (uintptr_t)step);
    for (size_t space = 0; space < COUNT_OF(needed); space++) {
        struct phases *phases = &sampler->phases[space];
        if (is_partial)
            phases->sub_phase = key_with(phases->sub_phase, (uintptr_t)step);
        else if (!value_is_constant(fences) || fences->constant & needed[space])
            *phases = (struct phases){key_with(phases->phase, (uintptr_t)step), 0};
    }
    carry_copies_past(sampler, step);
}

static bool watch(struct observer *observer, struct machine *machine, const struct step *step)
{
    struct sampler *sampler = (struct sampler *)observer;
    const struct ir_op *op = step->op;
    if (op->code == IR_BARRIER) {
        pass_barrier(sampler, step);
        return true;
    }
    sampler->is_unsure |= op->flags & IR_PER_GROUP || (op->atomic && !ir_is_fully_atomic(op)) ||
                          op->atomic == IR_ATOMIC_COMPARE ||
                          (op->space == IR_IN_LOCAL && grid_is_open(&machine->grid));
    return touch_watch(observer, machine, step);
}

static bool is_sampled(const struct sample *sample, struct group group)
{
    ARRAY_FOREACH (known, &sample->groups)
        if (!memcmp(known, &group, sizeof group))
            return true;
    return false;
}

/* A work-item may do far more than its share, as one that sums up for its group does, so long as
 * half a share is left for each of the rest. */
static void run_group(struct sampler *sampler, struct group group)
{
    struct machine *machine = sampler->machine;
    struct sample *sample = &sampler->sample;
    if (sample->steps >= sampler->budget || is_sampled(sample, group))
        return;
    uint64_t whole = grid_group_size(&sample->grid, group.id);
    int64_t size = whole < MAX_GROUP_SIZE ? (int64_t)whole : MAX_GROUP_SIZE;
    int64_t reserve = sampler->steps_per_group / size / 2;
    int64_t end = sample->steps + sampler->steps_per_group;
    sample->is_cut_short |= whole > MAX_GROUP_SIZE;
    for (int64_t item = 0; item < size; item++) {
        int64_t steps = end - sample->steps - reserve * (size - 1 - item);
        steps = steps < MIN_STEPS_PER_ITEM ? MIN_STEPS_PER_ITEM : steps;
        sampler->current =
            (struct visit){.group = (uint16_t)sample->groups.count, .item = (uint16_t)item};
        memset(sampler->phases, 0, sizeof sampler->phases);
        sampler->copies.count = 0;
        sampler->first_own_visit = sample->visits.count;
        machine->box = grid_item(&sample->grid, group.id, (uint64_t)item);
        machine->steps_left = steps;
        sample->is_cut_short |= machine_run(machine) != MACHINE_DONE || machine->steps_left < 0;
        sample->steps += steps - machine->steps_left;
    }
    ARRAY_PUSH(&sample->groups, group);
}

/* Mistakes show between neighbours, at the ends, and between the halves. */
static void run_usual_groups(struct sampler *sampler)
{
    const uint64_t *groups = sampler->sample.grid.groups;
    uint64_t x = groups[0] - 1, y = groups[1] - 1, z = groups[2] - 1;
    const struct group usual[] = {
        {{0, 0, 0}},           {{x > 0, 0, 0}},       {{x, y, z}},
        {{0, y > 0, 0}},       {{0, 0, z > 0}},       {{x - (x > 0), y, z}},
        {{x, y - (y > 0), z}}, {{(x + 1) / 2, 0, 0}}, {{x, 0, 0}}};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        run_group(sampler, usual[i]);
}

static void run_further_groups(struct sampler *sampler, uint64_t count)
{
    const struct grid *grid = &sampler->sample.grid;
    uint64_t size = grid_group_size(grid, (uint64_t[3]){0});
    for (uint64_t at = 0; at < count && at < FURTHER_GROUPS && at * size < FURTHER_ITEMS &&
                          sampler->sample.steps < FURTHER_STEPS;
         at++)
        run_group(sampler, grid_group(grid, at));
}

static void ignore_touch(struct toucher *toucher, const struct step *step, uint32_t object,
                         const struct region *region, const char *doubt)
{
    (void)toucher, (void)step, (void)object, (void)region, (void)doubt;
}

/* Boxes part where a guard changes its answer or an index wraps round, so the groups in which they
 * start may do something that no other does. */
static void run_landmark_groups(struct sampler *sampler)
{
    struct machine *machine = sampler->machine;
    struct sample *sample = &sampler->sample;
    size_t limit = sample->groups.count + MAX_LANDMARKS;
    int64_t steps = LANDMARK_STEPS;
    for (machine_start_boxes(machine);
         steps > 0 && sample->groups.count < limit && machine_next_box(machine);) {
        struct group group = box_first_group(&machine->box);
        sampler->toucher.touch = ignore_touch;
        machine->steps_left = steps;
        machine_run(machine);
        sample->steps += steps - machine->steps_left;
        steps = machine->steps_left;
        sampler->toucher.touch = note_touch;
        run_group(sampler, group);
    }
}

static void cut_into_tiles(struct grid *grid)
{
    uint64_t side = grid->dimensions == 1 ? 256 : grid->dimensions == 2 ? 16 : 8;
    for (unsigned d = 0; d < 3; d++)
        if (grid->is_open[d])
            grid_set_local(grid, d, grid->global[d] < side ? grid->global[d] : side);
}

struct sample sample_take(struct kernel_code *code, const struct slice *slice,
                          const struct sample_request *request)
{
    struct machine *machine = &code->interpreter->machine;
    struct sampler sampler = {
        .toucher = {{.watch = watch, .patience = PATIENCE}, IR_NONE, note_touch},
        .machine = machine};
    if (!machine_load(machine, slice, request->launch, &sampler.toucher.observer, 0))
        return sampler.sample;
    cut_into_tiles(&machine->grid);
    sampler.sample.grid = machine->grid;
    uint64_t count = grid_group_count(&machine->grid);
    sampler.budget = code_borrow_steps(code, MAX_STEPS);
    sampler.steps_per_group =
        sampler.budget / (count < GROUPS_IN_BUDGET ? (int64_t)count : GROUPS_IN_BUDGET);
    for (size_t i = 0; i < request->suspect_count && !grid_is_open(&machine->grid); i++)
        run_group(&sampler, request->suspects[i]);
    run_usual_groups(&sampler);
    run_further_groups(&sampler, count);
    if (sampler.sample.groups.count < count)
        run_landmark_groups(&sampler);
    sampler.sample.is_whole = sampler.sample.groups.count == count &&
                              !sampler.sample.is_cut_short && !sampler.is_unsure &&
                              !code->summary.indirect_uses;
    code_return_steps(code, sampler.budget - sampler.sample.steps);
    ARRAY_FREE(&sampler.copies);
    return sampler.sample;
}

void sample_free(struct sample *sample)
{
    ARRAY_FREE(&sample->groups);
    ARRAY_FREE(&sample->visits);
}
