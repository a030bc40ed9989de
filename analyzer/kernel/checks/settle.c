#include "kernel/checks/settle.h"

#include "kernel/abstract/operand.h"
#include "kernel/checks/assigned.h"
#include "kernel/checks/bounds.h"
#include "kernel/checks/copies.h"
#include "kernel/checks/filled.h"
#include "kernel/checks/incident.h"

enum { PATIENCE = 256, STEPS_PER_ACCESS = 3, MAX_ENTRIES = 100000 };

#define RACES RULE_BIT(RULE_WORK_ITEM_RACE)
#define UNWRITTEN RULE_BIT(RULE_UNINITIALIZED_READ)
#define FLAGS RULE_BIT(RULE_ACCESS_VIOLATION)
#define COPIES RULE_BIT(RULE_UNWAITED_COPY)

/* One end of a copy that is under way. */
struct flight {
    const struct ir_op *op;
    uint64_t event;
    size_t entry; /* in the ledger, or SIZE_MAX */
};

struct settler {
    struct observer observer;
    struct kernel_code *code;
    struct machine *machine;
    struct hazards *hazards;
    bool arguments_alias;
    struct ledger ledger;
    /* Of the box that is running. */
    struct assigned assigned;
    uint32_t phases[2]; /* of global memory, and of local */
    ARRAY(struct flight) flights;
    bool has_lost_copies;
};

struct slice *settle_slice(const struct ir *ir)
{
    uint8_t *interests = alloc_zeroed(ir->ops.count, 1);
    ARRAY_FOREACH (op, &ir->ops) {
        bool orders = op->code == IR_BARRIER && !(op->flags & (IR_UNORDERING | IR_MAY_ORDER));
        bool touches = (ir_is_access(op) || op->code == IR_INDEX) && !(op->flags & IR_REWRITES);
        if (!ir->blocks.items[op->block].is_dead &&
            (orders || touches || op->flags & IR_MAY_USE_UNSET))
            interests[op - ir->ops.items] = SLICE_WATCHES_UNSET;
    }
    struct slice *slice = slice_new(ir, interests, false);
    free(interests);
    return slice;
}

static void leave_open(const struct settler *settler, rule_set rules, const struct ir_op *op,
                       uint32_t object, const char *doubt)
{
    leave_op_open(settler->hazards, rules, settler->code, op, object, doubt);
}

static void watch_unset(const struct settler *settler, const struct step *step)
{
    const struct ir *ir = &settler->code->ir;
    IR_FOREACH (operand, ir, step->op->operands)
        if (ir->ops.items[operand].flags & IR_MAY_BE_UNSET &&
            machine_operand(settler->machine, step, operand_at)->may_be_unset)
            leave_open(settler, UNWRITTEN, step->op, IR_NONE,
                       "it may use a variable that has no value yet");
}

static void report_copy(const struct settler *settler, enum execute_hazard_kind kind,
                        const struct ir_op *op)
{
    const struct machine *machine = settler->machine;
    struct execute_hazard incident = {
        .kind = kind,
        .events = {event_at(settler->code, &machine->grid, &machine->box, op)},
        .event_count = 1};
    incident_report(settler->code, machine->launch, &machine->grid, &incident, settler->hazards);
}

static void lose_copies(struct settler *settler, const struct ir_op *op)
{
    settler->has_lost_copies = true;
    leave_open(settler, COPIES | RACES | UNWRITTEN, op, IR_NONE,
               "clrace cannot follow which copies are waited for");
}

static bool is_in_flight(const struct settler *settler, uint64_t event)
{
    ARRAY_FOREACH (flight, &settler->flights)
        if (flight->event == event)
            return true;
    return false;
}

/* A copy lasts until the phase in which it is waited for. */
static void land_copies(struct settler *settler, const struct step *wait)
{
    size_t kept = 0;
    ARRAY_FOREACH (flight, &settler->flights) {
        if (flight->entry != SIZE_MAX) {
            struct ledger_entry *entry = &settler->ledger.entries.items[flight->entry];
            entry->last_phase = settler->phases[entry->is_local];
        }
        if (wait && !wait_may_end(settler->machine, wait, flight->event))
            settler->flights.items[kept++] = *flight;
    }
    settler->machine->steps_left -= (int64_t)settler->flights.count;
    settler->flights.count = kept;
}

static void watch_wait(struct settler *settler, const struct step *step)
{
    const struct machine *machine = settler->machine;
    if (machine->is_in_doubt || !wait_is_known(machine, step))
        lose_copies(settler, step->op);
    for (uint32_t i = 1; !settler->has_lost_copies && i < step->op->operands.count; i++)
        if (!is_in_flight(settler, machine_operand(machine, step, i)->constant))
            report_copy(settler, EXECUTE_INVALID_EVENT, step->op);
    land_copies(settler, step);
}

static bool watch_barrier(struct settler *settler, const struct step *step)
{
    const struct value *fences = machine_operand(settler->machine, step, 0);
    if (step->op->flags & (IR_UNORDERING | IR_MAY_ORDER))
        return true;
    for (uint32_t i = 0; i < step->op->operands.count; i++)
        if (!operand_is_settled(settler->machine, machine_operand(settler->machine, step, i)))
            return false;
    if (step->op->flags & IR_ENDS_COPIES)
        watch_wait(settler, step);
    if (settler->machine->is_in_doubt || !value_is_constant(fences))
        settler->ledger.doubtful_barrier = step->op;
    settler->phases[0] += (fences->constant & (IR_FENCES_GLOBAL | IR_FENCES_IMAGES)) != 0;
    settler->phases[1] += (fences->constant & IR_FENCES_LOCAL) != 0;
    return true;
}

static bool may_race(const struct settler *settler, uint32_t number)
{
    const struct ir_object *object = &settler->code->ir.objects.items[number];
    return ir_is_shared(&settler->code->ir, number) &&
           (object->uses & IR_ANY_WRITE || (object->kind == IR_BUFFER && settler->arguments_alias));
}

static void leave_targets_open(const struct settler *settler, const struct ledger_entry *entry)
{
    const struct ir *ir = &settler->code->ir;
    rule_set rules = entry->op->targets.count ? 0 : RACES | UNWRITTEN;
    IR_FOREACH (object, ir, entry->op->targets) {
        enum ir_object_kind kind = ir->objects.items[object].kind;
        rules |= may_race(settler, object) || kind == IR_ELSEWHERE ? RACES : 0;
        rules |= entry->op->uses & machine_argument(settler->machine, object)->forbidden_uses
                     ? FLAGS
                     : 0;
        rules |= entry->op->uses & ~IR_ANY_WRITE && (kind == IR_LOCAL || kind == IR_PRIVATE)
                     ? UNWRITTEN
                     : 0;
    }
    leave_open(settler, rules, entry->op, IR_NONE, entry->doubt);
}

/* A group makes a copy once, so only the box with its first work-item counts. */
static void enter(struct settler *settler, const struct step *step, struct ledger_entry entry)
{
    const struct machine *machine = settler->machine;
    const struct kernel_argument *argument = machine_argument(machine, entry.object);
    const uint64_t *local_id = machine->box.origin;
    enum ir_object_kind kind = settler->code->ir.objects.items[entry.object].kind;
    if (entry.op->flags & IR_PER_GROUP && (local_id[0] || local_id[1] || local_id[2]))
        return;
    entry.is_buffer = kind == IR_BUFFER;
    entry.is_local = kind == IR_LOCAL;
    entry.storage = entry.is_buffer ? argument->storage : entry.object;
    entry.start +=
        entry.is_buffer ? (int64_t)((argument->offset - argument->slack) & (INT64_MAX >> 1)) : 0;
    entry.first_phase = entry.last_phase = settler->phases[entry.is_local];
    if (entry.op->flags & IR_PER_GROUP)
        settler->flights.items[settler->flights.count - 1].entry = settler->ledger.entries.count;
    ledger_add(&settler->ledger, (size_t)(step - machine->slice->steps.items), entry);
}

static void check_flags(const struct settler *settler, const struct placement *placement)
{
    const struct machine *machine = settler->machine;
    const struct ledger_entry *entry = &placement->entry;
    unsigned forbidden = entry->op->uses & machine_argument(machine, entry->object)->forbidden_uses;
    if (!forbidden)
        return;
    if (doubt_of_access(machine, entry->op) || entry->op->flags & IR_ANYWHERE) {
        leave_open(settler, FLAGS, entry->op, entry->object, entry->doubt);
        return;
    }
    struct execute_hazard incident = {
        .kind = EXECUTE_ACCESS_VIOLATION,
        .target =
            target_of(&settler->code->ir, entry->object, bounds_of_object(machine, entry->object)),
        .events = {event_at(settler->code, &machine->grid, &machine->box, entry->op)},
        .event_count = 1};
    incident.events[0].action = forbidden & IR_ANY_WRITE ? EXECUTE_WRITES : EXECUTE_READS;
    incident.events[0].offset = entry->start;
    incident.events[0].size = entry->doubt ? 0 : (uint64_t)entry->size;
    incident_report(settler->code, machine->launch, &machine->grid, &incident, settler->hazards);
}

static bool watch_access(struct settler *settler, const struct step *step)
{
    struct machine *machine = settler->machine;
    struct placement placement;
    struct ledger_entry *entry = &placement.entry;
    machine->steps_left -=
        settler->ledger.entries.count < MAX_ENTRIES ? STEPS_PER_ACCESS : MAX_ENTRIES;
    if (!bounds_place(settler->code, machine, step, &placement, settler->hazards))
        return false;
    if (step->op->flags & IR_PER_GROUP) {
        ARRAY_PUSH(&settler->flights,
                   (struct flight){step->op, copy_event(machine, step), SIZE_MAX});
        if (machine->is_in_doubt || !copy_event(machine, step))
            lose_copies(settler, step->op);
    }
    if (placement.kind == PLACED_NOWHERE)
        return true;
    if (entry->object == IR_NONE) {
        leave_targets_open(settler, entry);
        return true;
    }
    check_flags(settler, &placement);
    uint64_t size = bounds_of_object(machine, entry->object);
    if (placement.kind == PLACED_ANYWHERE)
        entry->size = (int64_t)(size += !size);
    enum ir_object_kind kind = settler->code->ir.objects.items[entry->object].kind;
    if (kind == IR_PRIVATE &&
        !assigned_play(&settler->assigned, &machine->box, entry, size, &machine->steps_left))
        leave_open(settler, UNWRITTEN, step->op, entry->object,
                   "it may read elements that have no value yet");
    if (kind == IR_LOCAL || may_race(settler, entry->object))
        enter(settler, step, *entry);
    return true;
}

static bool watch(struct observer *observer, struct machine *machine, const struct step *step)
{
    struct settler *settler = (struct settler *)observer;
    if (step->op->flags & IR_MAY_USE_UNSET)
        watch_unset(settler, step);
    if (step->op->code == IR_BARRIER)
        return watch_barrier(settler, step);
    if (step->op->code == IR_INDEX)
        return bounds_check_index(settler->code, machine, step, settler->hazards);
    return !ir_is_access(step->op) || step->op->flags & IR_REWRITES || watch_access(settler, step);
}

/* False if the steps run out. */
static bool run_boxes(struct settler *settler)
{
    struct machine *machine = settler->machine;
    for (machine_start_boxes(machine); machine_next_box(machine);) {
        ledger_begin_box(&settler->ledger, machine->slice->steps.count);
        assigned_clear(&settler->assigned);
        settler->phases[0] = settler->phases[1] = 0;
        settler->flights.count = 0;
        settler->has_lost_copies = false;
        enum machine_outcome outcome = machine_run(machine);
        if (outcome == MACHINE_OUT_OF_STEPS)
            return false;
        if (outcome == MACHINE_NEEDS_SPLIT)
            continue;
        if (settler->flights.count && !settler->has_lost_copies)
            report_copy(settler, EXECUTE_UNWAITED_COPY, settler->flights.items[0].op);
        land_copies(settler, NULL);
        ledger_keep_box(&settler->ledger, &machine->box);
    }
    return true;
}

static const char *doubt_of_entry(const struct settler *settler, const struct ledger_entry *entry,
                                  const char *otherwise)
{
    if (entry->doubt)
        return entry->doubt;
    if (entry->is_local && grid_is_open(&settler->ledger.grid))
        return "the launch gives no local size";
    return settler->ledger.doubtful_barrier ? "whether a barrier orders it is not known"
                                            : otherwise;
}

static void judge_ledger(struct settler *settler, struct settlement *settlement)
{
    int64_t *steps = &settler->machine->steps_left;
    struct suspects suspects = apart_check(&settler->ledger, steps);
    if (suspects.entry)
        leave_open(
            settler, RACES, suspects.entry->op, suspects.entry->object,
            doubt_of_entry(settler, suspects.entry,
                           suspects.is_solved
                               ? "it meets another access, and only some groups were compared"
                               : "its addresses form too intricate a pattern"));
    memcpy(settlement->suspects, suspects.groups, sizeof suspects.groups);
    settlement->suspect_count = suspects.group_count;
    const struct ledger_entry *unfilled = filled_check(&settler->ledger, steps);
    if (unfilled)
        leave_open(settler, UNWRITTEN, unfilled->op, unfilled->object,
                   doubt_of_entry(settler, unfilled, "it may read bytes that nothing has written"));
}

/* The rules that some launch of the kernel could break. */
static rule_set rules_at_stake(const struct settler *settler)
{
    const struct ir *ir = &settler->code->ir;
    rule_set rules = RULE_BIT(RULE_OUT_OF_BOUNDS);
    ARRAY_FOREACH (op, &ir->ops)
        rules |= (op->flags & IR_PER_GROUP ? COPIES : 0) |
                 (op->flags & IR_MAY_USE_UNSET ? UNWRITTEN : 0);
    for (uint32_t object = 0; object < ir->objects.count; object++) {
        enum ir_object_kind kind = ir->objects.items[object].kind;
        rules |= ir->objects.items[object].uses &
                         machine_argument(settler->machine, object)->forbidden_uses
                     ? FLAGS
                     : 0;
        rules |= (may_race(settler, object) ? RACES : 0) |
                 (kind == IR_LOCAL || kind == IR_PRIVATE ? UNWRITTEN : 0);
    }
    return rules;
}

void settle_launch(struct kernel_code *code, const struct slice *slice,
                   const struct kernel_launch *launch, bool arguments_alias, int64_t steps,
                   struct settlement *settlement)
{
    struct machine *machine = &code->interpreter->machine;
    struct settler settler = {.observer = {.watch = watch, .patience = PATIENCE},
                              .code = code,
                              .machine = machine,
                              .hazards = &settlement->hazards,
                              .arguments_alias = arguments_alias};
    steps = code_borrow_spare_steps(code, steps);
    bool is_possible = machine_load(machine, slice, launch, &settler.observer, steps);
    settler.ledger.grid = machine->grid;
    if (is_possible && run_boxes(&settler))
        judge_ledger(&settler, settlement);
    else
        hazards_leave_open(settler.hazards, rules_at_stake(&settler),
                           "all of kernel %s, which runs long", code->name);
    settlement->steps = steps - machine->steps_left;
    settlement->ran_out = machine->steps_left < 0;
    code_return_steps(code, machine->steps_left);
    ledger_free(&settler.ledger);
    assigned_free(&settler.assigned);
    ARRAY_FREE(&settler.flights);
}
