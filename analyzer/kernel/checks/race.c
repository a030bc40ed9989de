#include "kernel/checks/race.h"

#include "kernel/checks/race_report.h"

enum { MAX_CONFLICTS = 8 };

struct conflict {
    struct visit sides[2]; /* the first writes */
    struct box items[2];
    enum race_doubt doubt;
};

struct race {
    struct kernel_code *code;
    const struct sample_request *request;
    struct sample sample;
    ARRAY(struct conflict) conflicts;
    struct visit undecided; /* the first that would conflict but for its doubt; else zeroed */
    struct race_outcome outcome;
};

static bool may_be_written(const struct ir *ir, const struct ir_op *op, bool arguments_alias)
{
    IR_FOREACH (target, ir, op->targets) {
        const struct ir_object *object = &ir->objects.items[target];
        if (ir_is_shared(ir, target) && object->kind != IR_ELSEWHERE &&
            (object->uses & IR_ANY_WRITE || (arguments_alias && object->kind == IR_BUFFER)))
            return true;
    }
    return false;
}

struct slice *race_slice(const struct ir *ir, bool arguments_alias)
{
    uint8_t *interests = alloc_zeroed(ir->ops.count, 1);
    for (size_t id = 0; id < ir->ops.count; id++) {
        const struct ir_op *op = &ir->ops.items[id];
        bool orders = op->code == IR_BARRIER && !(op->flags & IR_UNORDERING);
        bool may_race = ir_is_access(op) && !(op->flags & IR_REWRITES) &&
                        may_be_written(ir, op, arguments_alias);
        if ((orders || may_race) && !ir->blocks.items[op->block].is_dead)
            interests[id] = SLICE_WATCHES;
    }
    struct slice *slice = slice_new(ir, interests, false);
    free(interests);
    return slice;
}

static enum execute_gap gap_of(const struct visit *a, const struct visit *b)
{
    if (a->group != b->group)
        return EXECUTE_OTHER_GROUP;
    if ((a->op->flags | b->op->flags) & IR_PER_GROUP)
        return EXECUTE_NO_WAIT;
    return a->barriers != b->barriers ? EXECUTE_NO_FENCE : EXECUTE_NO_BARRIER;
}

static enum race_doubt doubt_of(const struct race *race, const struct visit *write,
                                const struct visit *other)
{
    if (grid_is_open(&race->sample.grid) &&
        (write->phase != other->phase || write->sub_phase != other->sub_phase))
        return RACE_OPEN_SIZE;
    unsigned fence = write->is_local ? IR_FENCES_LOCAL : IR_FENCES_GLOBAL;
    if (gap_of(write, other) == EXECUTE_NO_FENCE && race->code->ir.header.fences & fence)
        return RACE_CUSTOMARY;
    if (write->kind == VISIT_ATOMIC_WRITE && other->op->flags & IR_VOLATILE)
        return RACE_VOLATILE_READ;
    if (other->kind != VISIT_WRITE)
        return RACE_PROVEN;
    if (!write->has_value || !other->has_value || write->start != other->start ||
        write->end != other->end)
        return RACE_UNKNOWN_VALUES;
    const struct ir *ir = &race->code->ir;
    unsigned width = ir->ops.items[ir_operand(ir, write->op, IR_DATA)].width;
    if (width != ir->ops.items[ir_operand(ir, other->op, IR_DATA)].width)
        return RACE_UNKNOWN_VALUES;
    if (write->value != other->value)
        return RACE_PROVEN;
    return width == 8 * (write->end - write->start) ? RACE_SAME_VALUE : RACE_UNKNOWN_VALUES;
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
            grid_item(&race->sample.grid, race->sample.groups.items[conflict.sides[side].group].id,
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
enum scope { WITHIN_SUB_PHASES, WITHIN_GROUPS, BETWEEN_GROUPS, BETWEEN_ITEMS };

/* Accesses can race only within one arena: between groups, a storage; within a group, a storage
 * between two barriers. */
static int compare_arenas(const struct visit *a, const struct visit *b, enum scope scope)
{
    ORDER_BY(is_buffer);
    ORDER_BY(storage);
    if (scope <= WITHIN_GROUPS) {
        ORDER_BY(group);
        ORDER_BY(phase);
    }
    if (scope == WITHIN_SUB_PHASES)
        ORDER_BY(sub_phase);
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

static void note_clash(struct race *race, const struct visit *a, const struct visit *b,
                       enum scope scope)
{
    const struct visit *doubted = a->doubt ? a : b;
    const char *doubt = doubted->doubt;
    if (!doubt && scope == WITHIN_GROUPS && a->sub_phase != b->sub_phase)
        doubt = "only a function of sub-groups, or one that clrace does not know, could order it";
    if (!doubt) {
        add_conflict(race, a, b);
    } else if (!race->undecided.doubt) {
        race->undecided = *doubted;
        race->undecided.doubt = doubt;
    }
}

static void sweep(struct race *race, enum scope scope)
{
    static const bool clash[VISIT_KINDS][VISIT_KINDS] = {
        [VISIT_READ] = {[VISIT_WRITE] = true, [VISIT_ATOMIC_WRITE] = true},
        [VISIT_WRITE] = {true, true, true, true},
        [VISIT_ATOMIC_READ] = {[VISIT_WRITE] = true},
        [VISIT_ATOMIC_WRITE] = {[VISIT_READ] = true, [VISIT_WRITE] = true}};
    struct visit *first = race->sample.visits.items;
    if (!first)
        return;
    qsort_r(first, race->sample.visits.count, sizeof *first, compare_visits, &scope);
    /* Visits with a doubt are kept apart, so that they hide no certain one. */
    const struct visit *furthest[VISIT_KINDS][4] = {{NULL}};
    ARRAY_FOREACH (visit, &race->sample.visits) {
        if (visit > first && compare_arenas(visit - 1, visit, scope))
            memset(furthest, 0, sizeof furthest);
        for (unsigned kind = 0; kind < VISIT_KINDS; kind++)
            for (size_t i = 0; clash[kind][visit->kind] && i < COUNT_OF(*furthest); i++) {
                const struct visit *earlier = furthest[kind][i];
                if (earlier && earlier->end > visit->start &&
                    !have_one_owner(earlier, visit, scope))
                    note_clash(race, earlier, visit, scope);
            }
        keep_furthest(furthest[visit->kind] + (visit->doubt ? 2 : 0), visit, scope);
    }
}

static void drop_local_visits(struct sample *sample)
{
    size_t kept = 0;
    ARRAY_FOREACH (visit, &sample->visits)
        if (!visit->is_local)
            sample->visits.items[kept++] = *visit;
    sample->visits.count = kept;
}

static void find_conflicts(struct race *race, const struct slice *slice)
{
    race->sample = sample_take(race->code, slice, race->request);
    race->outcome.steps += race->sample.steps;
    if (race->sample.has_sub_phases)
        sweep(race, WITHIN_SUB_PHASES);
    sweep(race, WITHIN_GROUPS);
    drop_local_visits(&race->sample);
    sweep(race, grid_is_open(&race->sample.grid) ? BETWEEN_ITEMS : BETWEEN_GROUPS);
    sample_free(&race->sample);
}

/* Looks again, with another interest in each op that the slice watches, if that changes any. */
static void find_more_conflicts(struct race *race, const struct slice *slice,
                                enum slice_interest (*interest_in)(const struct ir *,
                                                                   const struct ir_op *))
{
    const struct ir *ir = slice->ir;
    uint8_t *interests = alloc_zeroed(ir->ops.count, 1);
    bool differs = false;
    ARRAY_FOREACH (step, &slice->steps)
        if (step->is_watched) {
            enum slice_interest interest = interest_in(ir, step->op);
            interests[step->op - ir->ops.items] = (uint8_t)interest;
            differs |= interest != SLICE_WATCHES;
        }
    if (differs) {
        struct slice *other = slice_new(ir, interests, false);
        find_conflicts(race, other);
        slice_free(other);
    }
    free(interests);
}

static enum slice_interest watch_stored_values(const struct ir *ir, const struct ir_op *op)
{
    bool can_be_known =
        op->flags & IR_ITEMIZED && !(ir->ops.items[ir_operand(ir, op, IR_DATA)].traits & IR_LOADED);
    return can_be_known ? SLICE_WATCHES_DATA : SLICE_WATCHES;
}

/* Without the loop over its tiles, a kernel that runs long is followed to where it stores. */
static enum slice_interest watch_global_memory(const struct ir *ir, const struct ir_op *op)
{
    (void)ir;
    return ir_is_access(op) && op->space == IR_IN_LOCAL ? SLICE_IGNORES : SLICE_WATCHES;
}

/* 0 if it is unknown. */
static uint64_t size_of_object(const struct race *race, uint32_t object)
{
    const struct kernel_launch *launch = race->request->launch;
    if (object >= race->code->ir.header.parameter_count)
        return race->code->ir.objects.items[object].size;
    if (!launch || object >= launch->argument_count || launch->arguments[object].has_unknown_bounds)
        return 0;
    return launch->arguments[object].size + launch->arguments[object].slack;
}

static void report(const struct race *race, const struct conflict *conflict,
                   struct hazards *hazards)
{
    const struct visit *sides = conflict->sides;
    struct race_story story = {.gap = gap_of(&sides[0], &sides[1]), .doubt = conflict->doubt};
    uint64_t first = sides[0].start > sides[1].start ? sides[0].start : sides[1].start;
    uint64_t end = sides[0].end < sides[1].end ? sides[0].end : sides[1].end;
    for (int side = 0; side < 2; side++) {
        const struct kernel_argument *buffer =
            sides[side].is_buffer ? &race->request->launch->arguments[sides[side].object] : NULL;
        story.targets[side] = target_of(&race->code->ir, sides[side].object,
                                        size_of_object(race, sides[side].object));
        story.events[side] =
            event_at(race->code, &race->sample.grid, &conflict->items[side], sides[side].op);
        story.events[side].offset =
            (int64_t)(first - (buffer ? buffer->offset - buffer->slack : 0));
        story.events[side].size = end - first;
    }
    race_report(race->code, &race->sample.grid, &story, hazards);
    hazards_drop_repeat(hazards);
}

struct race_outcome race_check(struct kernel_code *code, const struct slice *slice,
                               const struct sample_request *request, struct hazards *hazards)
{
    struct race race = {.code = code, .request = request};
    find_conflicts(&race, slice);
    race.outcome.is_whole = race.sample.is_whole && !race.undecided.doubt;
    if (race.sample.is_cut_short)
        find_more_conflicts(&race, slice, watch_global_memory);
    ARRAY_FOREACH (conflict, &race.conflicts)
        race.outcome.used_stored_values |= conflict->doubt == RACE_UNKNOWN_VALUES;
    if (race.outcome.used_stored_values)
        find_more_conflicts(&race, slice, watch_stored_values);
    ARRAY_FOREACH (conflict, &race.conflicts) {
        race.outcome.lacks_stored_values |= conflict->doubt == RACE_UNKNOWN_VALUES;
        report(&race, conflict, hazards);
    }
    if (race.undecided.doubt)
        leave_op_open(hazards, RULE_BIT(RULE_WORK_ITEM_RACE), code, race.undecided.op,
                      race.undecided.object, race.undecided.doubt);
    ARRAY_FREE(&race.conflicts);
    return race.outcome;
}
