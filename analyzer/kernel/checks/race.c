/* work-item-race: runs some groups a work-item at a time, and compares their certain accesses. */
#include "kernel/checks/race.h"

#include "kernel/run/touch.h"

enum {
    MAX_STEPS = 8000000,
    MIN_STEPS_PER_ITEM = 2000,
    PATIENCE = 16,
    MAX_GROUP_SIZE = 4096,
    /* After the groups that always run, more follow in order up to these limits. */
    FURTHER_ITEMS = 4096,
    FURTHER_STEPS = 200000,
    MAX_VISITS = 500000,
    MAX_RUNS_PER_COPY = 4096,
    OWN_WRITES_SEARCHED = 32,
    MAX_CONFLICTS = 8
};

struct group {
    uint64_t id[3];
};

struct race {
    struct toucher toucher;
    struct kernel_code *code;
    struct machine *machine;
    ARRAY(struct group) groups;
    ARRAY(struct visit) visits;
    ARRAY(struct conflict) conflicts;
    struct visit current; /* the work-item and its phase */
    size_t first_own_visit;
    const char *unchecked;
};

static uint8_t *interests_of(const struct ir *ir, bool arguments_alias)
{
    uint8_t *interests = alloc_zeroed(ir->ops.count, 1);
    for (size_t id = 0; id < ir->ops.count; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        const struct ir_block *block = &ir->blocks.items[op->block];
        if (block->is_dead || block->may_hold_lock)
            continue;
        interests[id] = op->code == IR_BARRIER && !(op->flags & IR_UNORDERING);
        IR_FOREACH (target, ir, op->targets) {
            const struct ir_object *object = &ir->objects.items[target];
            if (ir_is_access(op) && ir_is_shared(ir, target) && object->kind != IR_ELSEWHERE &&
                (object->uses & IR_ANY_WRITE || (arguments_alias && object->kind == IR_BUFFER)))
                interests[id] = SLICE_WATCHES;
        }
    }
    return interests;
}

struct slice *race_slice(const struct ir *ir, bool arguments_alias)
{
    uint8_t *interests = interests_of(ir, arguments_alias);
    struct slice *slice = slice_new(ir, interests, false);
    free(interests);
    return slice;
}

/* Whatever races with a read of the work-item's own write also races with that write. */
static bool reads_own_write(const struct race *race, const struct visit *read)
{
    for (size_t i = race->visits.count, searched = 0;
         i-- > race->first_own_visit && searched < OWN_WRITES_SEARCHED; searched++) {
        const struct visit *write = &race->visits.items[i];
        if (write->kind == VISIT_WRITE && write->phase == read->phase &&
            write->storage == read->storage && write->is_buffer == read->is_buffer &&
            write->start <= read->start && read->end <= write->end)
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

static void note_touch(struct toucher *toucher, const struct step *step, uint32_t object,
                       const struct region *region, const char *doubt)
{
    struct race *race = (struct race *)toucher;
    struct visit visit = race->current;
    const struct kernel_argument *argument = machine_argument(race->machine, object);
    const struct value *data =
        step->op->flags & IR_ITEMIZED ? machine_operand(race->machine, step, IR_DATA) : NULL;
    visit.op = step->op;
    visit.kind = (uint8_t)kind_of(step->op);
    visit.object = object;
    visit.is_buffer = race->code->ir.objects.items[object].kind == IR_BUFFER;
    visit.is_local = race->code->ir.objects.items[object].kind == IR_LOCAL;
    visit.storage = visit.is_buffer ? argument->storage : object;
    visit.start = region->start + (visit.is_buffer ? argument->offset - argument->slack : 0);
    visit.has_value = data && value_is_constant(data);
    visit.value = visit.has_value ? data->constant : 0;
    if (doubt || (step->op->flags & IR_PER_GROUP && visit.item) ||
        (visit.is_local && grid_is_open(&race->machine->grid)))
        return;
    struct region_stride runs =
        region->stride_count ? region->strides[0] : (struct region_stride){0, 1};
    for (uint64_t run = 0; run < runs.count && run < MAX_RUNS_PER_COPY; run++) {
        visit.end = visit.start + region->size;
        if (visit.kind != VISIT_READ || !reads_own_write(race, &visit))
            ARRAY_PUSH(&race->visits, visit);
        visit.start += runs.stride;
    }
    if (race->visits.count >= MAX_VISITS)
        race->machine->steps_left = -1;
}

/* Any barrier counts for both memories, and so does one that is only possible. */
static bool watch(struct observer *observer, struct machine *machine, const struct step *step)
{
    struct race *race = (struct race *)observer;
    if (step->op->code == IR_BARRIER)
        race->current.phase = key_with(race->current.phase, (uintptr_t)step);
    return step->op->code == IR_BARRIER || machine->is_in_doubt ||
           touch_watch(observer, machine, step);
}

/* Gives the steps taken. */
static int64_t run_group(struct race *race, struct group group, int64_t steps_per_item)
{
    struct machine *machine = race->machine;
    ARRAY_FOREACH (known, &race->groups)
        if (!memcmp(known, &group, sizeof group))
            return 0;
    int64_t steps = 0;
    uint64_t size = grid_group_size(&machine->grid, group.id);
    for (uint16_t item = 0; item < size && item < MAX_GROUP_SIZE; item++) {
        race->current = (struct visit){.group = (uint16_t)race->groups.count, .item = item};
        race->first_own_visit = race->visits.count;
        machine->box = grid_item(&machine->grid, group.id, item);
        machine->steps_left = race->visits.count < MAX_VISITS ? steps_per_item : 0;
        if (machine_run(machine) != MACHINE_DONE)
            race->unchecked = "work-item-race followed only the start of a kernel that runs long";
        steps += steps_per_item - machine->steps_left;
    }
    ARRAY_PUSH(&race->groups, group);
    return steps;
}

/* Mistakes show between neighbours, at the ends, and between the halves. */
static int64_t run_sample(struct race *race, int64_t budget)
{
    const struct grid *grid = &race->machine->grid;
    uint64_t x = grid->groups[0] - 1, y = grid->groups[1] - 1, z = grid->groups[2] - 1;
    const struct group chosen[] = {
        {{0, 0, 0}},           {{x > 0, 0, 0}},       {{x, y, z}},
        {{0, y > 0, 0}},       {{0, 0, z > 0}},       {{x - (x > 0), y, z}},
        {{x, y - (y > 0), z}}, {{(x + 1) / 2, 0, 0}}, {{x, 0, 0}}};
    uint64_t size = grid_group_size(grid, chosen[0].id), count = (x + 1) * (y + 1) * (z + 1);
    int64_t steps = 0, steps_per_item = budget / (int64_t)(size * (count < 3 ? count : 3));
    steps_per_item = steps_per_item < MIN_STEPS_PER_ITEM ? MIN_STEPS_PER_ITEM : steps_per_item;
    for (size_t i = 0;
         i < COUNT_OF(chosen) && steps < budget && race->visits.count < MAX_VISITS / 2; i++)
        steps += run_group(race, chosen[i], steps_per_item);
    for (uint64_t at = 0; at < count && at * size < FURTHER_ITEMS && at < FURTHER_ITEMS / 8 &&
                          steps < FURTHER_STEPS && steps < budget;
         at++)
        steps += run_group(
            race, (struct group){{at % (x + 1), at / (x + 1) % (y + 1), at / (x + 1) / (y + 1)}},
            steps_per_item);
    return steps;
}

static enum conflict_doubt doubt_of(const struct race *race, const struct visit *write,
                                    const struct visit *other)
{
    if (grid_is_open(&race->machine->grid) && write->phase != other->phase)
        return CONFLICT_OPEN_SIZE;
    if (write->kind == VISIT_ATOMIC_WRITE && other->op->flags & IR_VOLATILE)
        return CONFLICT_VOLATILE_READ;
    if (other->kind != VISIT_WRITE)
        return CONFLICT_PROVEN;
    if (!write->has_value || !other->has_value || write->start != other->start ||
        write->end != other->end)
        return CONFLICT_UNKNOWN_VALUES;
    const struct ir *ir = &race->code->ir;
    unsigned width = ir->ops.items[ir_operand(ir, write->op, IR_DATA)].width;
    if (width != ir->ops.items[ir_operand(ir, other->op, IR_DATA)].width)
        return CONFLICT_UNKNOWN_VALUES;
    if (write->value != other->value)
        return CONFLICT_PROVEN;
    return width == 8 * (write->end - write->start) ? CONFLICT_SAME_VALUE : CONFLICT_UNKNOWN_VALUES;
}

/* Kernels that fill a halo twice do so on many lines, which would be as many warnings. */
static bool repeats(const struct conflict *known, const struct conflict *conflict)
{
    const struct visit *a = &conflict->sides[0], *b = &conflict->sides[1];
    if (known->doubt && conflict->doubt && known->sides[0].object == a->object &&
        known->sides[1].kind == b->kind)
        return true;
    uint32_t first = known->sides[0].op->place, second = known->sides[1].op->place;
    return (first == a->op->place && second == b->op->place) ||
           (first == b->op->place && second == a->op->place);
}

/* Keeps one conflict for each pair of lines, and prefers those with less doubt. */
static void add_conflict(struct race *race, const struct visit *a, const struct visit *b)
{
    bool leads =
        a->kind == VISIT_WRITE || (a->kind == VISIT_ATOMIC_WRITE && b->kind != VISIT_WRITE);
    struct conflict conflict = {.sides = {leads ? *a : *b, leads ? *b : *a}};
    conflict.doubt = doubt_of(race, &conflict.sides[0], &conflict.sides[1]);
    struct conflict *slot = NULL;
    ARRAY_FOREACH (known, &race->conflicts)
        if (repeats(known, &conflict) && (!slot || !known->doubt))
            slot = known;
    ARRAY_FOREACH (known, &race->conflicts)
        if (!slot && race->conflicts.count == MAX_CONFLICTS && known->doubt)
            slot = known;
    if (slot ? slot->doubt <= conflict.doubt : race->conflicts.count == MAX_CONFLICTS)
        return;
    for (int side = 0; side < 2; side++)
        conflict.items[side] =
            grid_item(&race->machine->grid, race->groups.items[conflict.sides[side].group].id,
                      conflict.sides[side].item);
    if (slot)
        *slot = conflict;
    else
        ARRAY_PUSH(&race->conflicts, conflict);
}

#define ORDER_BY(field)       \
    if (a->field != b->field) \
    return a->field < b->field ? -1 : 1

/* Where the driver picks the groups, any two work-items may be in different ones. */
enum scope { WITHIN_GROUPS, BETWEEN_GROUPS, BETWEEN_ITEMS };

/* Accesses can race only within one arena: between groups, a storage; within a group, a storage
 * between two barriers. */
static int compare_arenas(const struct visit *a, const struct visit *b, enum scope scope)
{
    ORDER_BY(is_buffer);
    ORDER_BY(storage);
    if (scope == WITHIN_GROUPS) {
        ORDER_BY(group);
        ORDER_BY(phase);
    }
    return 0;
}

static int compare_visits(const void *left, const void *right, void *scope)
{
    const struct visit *a = left, *b = right;
    int order = compare_arenas(a, b, *(enum scope *)scope);
    if (order)
        return order;
    ORDER_BY(start);
    ORDER_BY(group);
    ORDER_BY(item);
    ORDER_BY(op);
    return 0;
}

static bool have_one_owner(const struct visit *a, const struct visit *b, enum scope scope)
{
    return a->group == b->group && (scope == BETWEEN_GROUPS || a->item == b->item);
}

/* Of earlier visits, it is enough to know the two of different owners that reach furthest. */
static void keep_furthest(const struct visit *furthest[2], const struct visit *visit,
                          enum scope scope)
{
    bool shares_first = furthest[0] && have_one_owner(furthest[0], visit, scope);
    if (!furthest[0] || visit->end > furthest[0]->end) {
        furthest[1] = shares_first ? furthest[1] : furthest[0];
        furthest[0] = visit;
    } else if (!shares_first && (!furthest[1] || visit->end > furthest[1]->end)) {
        furthest[1] = visit;
    }
}

static void sweep(struct race *race, enum scope scope)
{
    static const bool clash[VISIT_KINDS][VISIT_KINDS] = {
        [VISIT_READ] = {[VISIT_WRITE] = true, [VISIT_ATOMIC_WRITE] = true},
        [VISIT_WRITE] = {true, true, true, true},
        [VISIT_ATOMIC_READ] = {[VISIT_WRITE] = true},
        [VISIT_ATOMIC_WRITE] = {[VISIT_READ] = true, [VISIT_WRITE] = true}};
    if (!race->visits.count)
        return;
    qsort_r(race->visits.items, race->visits.count, sizeof(struct visit), compare_visits, &scope);
    const struct visit *furthest[VISIT_KINDS][2] = {{NULL}};
    ARRAY_FOREACH (visit, &race->visits) {
        if (visit > race->visits.items && compare_arenas(visit - 1, visit, scope))
            memset(furthest, 0, sizeof furthest);
        for (unsigned i = 0; i < 2 * VISIT_KINDS; i++) {
            const struct visit *earlier = furthest[i / 2][i % 2];
            if (earlier && earlier->end > visit->start && clash[i / 2][visit->kind] &&
                !have_one_owner(earlier, visit, scope))
                add_conflict(race, earlier, visit);
        }
        keep_furthest(furthest[visit->kind], visit, scope);
    }
}

static void drop_local_visits(struct race *race)
{
    size_t kept = 0;
    ARRAY_FOREACH (visit, &race->visits)
        if (!visit->is_local)
            race->visits.items[kept++] = *visit;
    race->visits.count = kept;
}

/* Gives the steps taken. */
static int64_t find_conflicts(struct race *race, const struct slice *slice,
                              const struct kernel_launch *launch)
{
    struct grid *grid = &race->machine->grid;
    if (!machine_load(race->machine, slice, launch, &race->toucher.observer, 0))
        return 0;
    /* Where the driver picks the groups, these are only tiles to take samples by. */
    for (unsigned d = 0; d < 3; d++) {
        uint64_t side = grid->dimensions == 1 ? 256 : grid->dimensions == 2 ? 16 : 8;
        if (grid->is_open[d])
            grid_set_local(grid, d, grid->global[d] < side ? grid->global[d] : side);
    }
    race->groups.count = race->visits.count = 0;
    int64_t budget = code_borrow_steps(race->code, MAX_STEPS), steps = run_sample(race, budget);
    code_return_steps(race->code, budget - steps);
    sweep(race, WITHIN_GROUPS);
    drop_local_visits(race);
    sweep(race, grid_is_open(grid) ? BETWEEN_ITEMS : BETWEEN_GROUPS);
    return steps;
}

/* A slice that also computes what the clashing writes store, or NULL if none can be known. */
static struct slice *slice_with_values(const struct race *race, const struct slice *slice)
{
    const struct ir *ir = slice->ir;
    uint8_t *interests = alloc_zeroed(ir->ops.count, 1);
    bool is_worthwhile = false;
    ARRAY_FOREACH (conflict, &race->conflicts)
        is_worthwhile |= conflict->doubt == CONFLICT_UNKNOWN_VALUES;
    ARRAY_FOREACH (step, &slice->steps) {
        size_t id = (size_t)(step->op - ir->ops.items);
        interests[id] = step->is_watched;
        if (step->is_watched && step->op->flags & IR_ITEMIZED &&
            !(ir->ops.items[ir_operand(ir, step->op, IR_DATA)].traits & IR_LOADED))
            interests[id] = SLICE_WATCHES_DATA;
    }
    struct slice *wider = is_worthwhile ? slice_new(ir, interests, false) : NULL;
    free(interests);
    return wider;
}

static bool writes_local_memory(const struct ir *ir)
{
    ARRAY_FOREACH (object, &ir->objects)
        if (object->kind == IR_LOCAL && object->uses & KERNEL_WRITES)
            return true;
    return false;
}

struct race_effort race_check(struct kernel_code *code, const struct slice *slice,
                              const struct kernel_launch *launch, struct hazards *hazards)
{
    struct race race = {.toucher = {{watch, NULL, PATIENCE, false}, IR_NONE, note_touch},
                        .code = code,
                        .machine = &code->analyzer->machine};
    struct race_effort effort = {find_conflicts(&race, slice, launch), false};
    hazards->unchecked = race.unchecked;
    if (effort.steps && grid_is_open(&race.machine->grid) && writes_local_memory(&code->ir))
        hazards->unchecked =
            "work-item-race cannot check local memory unless the launch gives a local size";
    struct slice *wider = slice_with_values(&race, slice);
    if (wider) {
        effort.steps += find_conflicts(&race, wider, launch);
        effort.used_stored_values = true;
    }
    ARRAY_FOREACH (conflict, &race.conflicts)
        race_report(code, race.machine, conflict, hazards);
    slice_free(wider);
    ARRAY_FREE(&race.groups);
    ARRAY_FREE(&race.visits);
    ARRAY_FREE(&race.conflicts);
    return effort;
}
