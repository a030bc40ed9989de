#include "kernel/abstract/shift.h"

/* So failed proofs add at most a quarter to the work. */
enum { MISSES_PER_PROOF = 128, RUNS_PER_PROOF = 32 };

/* The global offsets come first, and the slice's parameters last. */
enum { INPUT_REST = 3, INPUT_PARAMETERS, NO_INPUT = -1 };

static bool is_number(const struct kernel_argument *argument)
{
    return argument->form == KERNEL_ARG_VALUE &&
           (argument->size == sizeof(uint32_t) || argument->size == sizeof(uint64_t));
}

static uint64_t number_of(const struct kernel_argument *argument)
{
    uint32_t narrow;
    uint64_t whole;
    if (argument->size == sizeof narrow)
        return memcpy(&narrow, argument->value, sizeof narrow), narrow;
    return memcpy(&whole, argument->value, sizeof whole), whole;
}

/* Whatever cannot move goes into one hash. */
static void read_inputs(struct shift *shift, const struct shift_question *question)
{
    const struct kernel_launch *launch = question->launch;
    const struct trace_geometry *geometry = &launch->geometry;
    size_t count = question->slice->parameters.count;
    ARRAY_RESERVE(&shift->inputs, INPUT_PARAMETERS + count);
    shift->inputs.count = INPUT_PARAMETERS + count;
    uint64_t *inputs = shift->inputs.items;
    uint64_t rest = key_with(key_with(geometry->dimensions, question->size), question->slack);
    for (unsigned d = 0; d < 3; d++) {
        inputs[d] = d < geometry->dimensions ? geometry->offset[d] : 0;
        if (d < geometry->dimensions)
            rest = key_with(key_with(rest, geometry->global[d]), geometry->local[d]);
    }
    for (size_t i = 0; i < count; i++) {
        static const struct kernel_argument unset = {.form = KERNEL_ARG_UNSET};
        uint32_t index = question->slice->parameters.items[i];
        const struct kernel_argument *argument =
            index < launch->argument_count ? &launch->arguments[index] : &unset;
        inputs[INPUT_PARAMETERS + i] = is_number(argument) ? number_of(argument) : 0;
        rest = is_number(argument) ? key_with(rest, argument->size * 4 + argument->form)
                                   : key_with_argument(rest, argument);
    }
    inputs[INPUT_REST] = rest;
}

/* The one input in which the launch at hand differs from the kept one, or NO_INPUT. */
static ptrdiff_t only_change(const struct shift *shift)
{
    ptrdiff_t changed = NO_INPUT;
    for (size_t i = 0; i < shift->kept_inputs.count; i++) {
        if (shift->inputs.items[i] == shift->kept_inputs.items[i])
            continue;
        if (changed != NO_INPUT || i == INPUT_REST)
            return NO_INPUT;
        changed = (ptrdiff_t)i;
    }
    return changed;
}

bool shift_covers(struct shift *shift, const struct shift_question *question)
{
    if (shift->end == 0)
        return false;
    read_inputs(shift, question);
    uint64_t value = shift->inputs.items[shift->moving];
    return value >= shift->first && value < shift->end &&
           only_change(shift) == (ptrdiff_t)shift->moving;
}

bool shift_answer(struct shift *shift, const struct shift_question *question, accesses *footprint)
{
    if (!shift_covers(shift, question))
        return false;
    uint64_t value = shift->inputs.items[shift->moving];
    uint64_t distance = (value - shift->kept_inputs.items[shift->moving]) * (uint64_t)shift->slope;
    footprint->count = 0;
    ARRAY_FOREACH (access, &shift->kept) {
        struct kernel_access *moved = ARRAY_APPEND(footprint);
        *moved = *access;
        moved->region.start += distance;
    }
    return true;
}

struct object_slope {
    int64_t bytes;
    bool is_known;
};

struct proof {
    struct observer observer;
    const struct shift_question *question;
    struct object_slope *slopes; /* by object */
    bool has_failed;
};

/* AXES if the box has none. */
static unsigned moving_axis(const struct box *box)
{
    for (unsigned axis = 0; axis < box->axis_count; axis++)
        if (box->axes[axis].id == MOVING_ID)
            return axis;
    return AXES;
}

/* Whether the access is certain to happen, and nothing of it but its address can differ. */
static bool is_plain(const struct machine *machine, const struct step *step)
{
    const struct value *address = machine_operand(machine, step, IR_POINTER);
    return !machine->is_in_doubt && step->op->code == IR_ACCESS &&
           !(step->op->flags & IR_ANYWHERE) && address->base && !value_is_vague(address) &&
           value_is_constant(machine_operand(machine, step, IR_LENGTH)) &&
           !machine_operand(machine, step, IR_REPEATS);
}

/* False, with the split set, unless all bytes lie in the object, where none are cut off. */
static bool stays_inside(struct machine *machine, const struct step *step, uint64_t size,
                         uint64_t slack)
{
    const struct value *address = machine_operand(machine, step, IR_POINTER);
    wide low = -(wide)slack;
    wide end = (wide)size - machine_operand(machine, step, IR_LENGTH)->constant + 1;
    struct affine affine;
    bool wraps = !affine_of(&affine, address, &machine->box, step->operand_width, true);
    if (!wraps && affine.low >= low && affine.high < end)
        return true;
    if (affine.axes)
        machine->split = affine_split(&affine, &machine->box, affine.low < low ? low : end);
    return false;
}

static bool watch_moving(struct proof *proof, struct machine *machine, const struct step *step,
                         uint64_t size, uint64_t slack)
{
    const struct value *address = machine_operand(machine, step, IR_POINTER);
    if (address->kind == VALUE_SPLIT) {
        machine->split = address->split;
        return false;
    }
    if (!is_plain(machine, step))
        return proof->has_failed = true;
    if (!stays_inside(machine, step, size, slack))
        return proof->has_failed |= !address->axes;
    unsigned axis = moving_axis(&machine->box);
    struct object_slope *known = &proof->slopes[address->base - 1];
    int64_t slope = address->axes >> axis & 1 ? address->slopes[axis] : 0;
    proof->has_failed |= known->is_known && known->bytes != slope;
    *known = (struct object_slope){slope, true};
    return true;
}

static bool watch_one_argument(struct observer *observer, struct machine *machine,
                               const struct step *step)
{
    struct proof *proof = (struct proof *)observer;
    const struct shift_question *question = proof->question;
    uint32_t base = machine_operand(machine, step, IR_POINTER)->base;
    return (base && base - 1 != question->argument) ||
           watch_moving(proof, machine, step, question->size, question->slack);
}

/* What is stored does not matter, nor where the row lies that an index is checked against. */
static bool watch_still(struct proof *proof, struct machine *machine, const struct step *step)
{
    for (uint32_t i = step->op->code == IR_INDEX; i < step->op->operands.count; i++) {
        const struct value *value = machine_operand(machine, step, i);
        if (!value || (step->op->code == IR_ACCESS && i == IR_DATA))
            continue;
        if (value->kind == VALUE_SPLIT) {
            machine->split = value->split;
            return false;
        }
        proof->has_failed |= value_is_vague(value) || value->axes >> moving_axis(&machine->box) & 1;
    }
    return true;
}

static bool watch_all(struct observer *observer, struct machine *machine, const struct step *step)
{
    struct proof *proof = (struct proof *)observer;
    if (machine->is_in_doubt || step->op->flags & (IR_PER_GROUP | IR_MAY_USE_UNSET))
        return proof->has_failed = true;
    uint32_t base =
        step->op->code == IR_ACCESS ? machine_operand(machine, step, IR_POINTER)->base : 0;
    const struct kernel_argument *argument = machine_argument(machine, base - 1);
    return argument->form == KERNEL_ARG_MEMORY
               ? watch_moving(proof, machine, step, argument->size, argument->slack)
               : watch_still(proof, machine, step);
}

/* Runs the boxes that hold the present value, and narrows the range to what they all hold. */
static bool run_boxes(struct shift *shift, struct machine *machine, const struct proof *proof)
{
    uint64_t value = shift->inputs.items[shift->moving];
    machine_start_boxes(machine);
    ARRAY_FOREACH (box, &machine->boxes)
        box->axes[box->axis_count++] = (struct axis){shift->end, 1, MOVING_ID};
    while (machine_next_box(machine)) {
        unsigned axis = moving_axis(&machine->box);
        uint64_t first = machine->box.origin[MOVING_ID];
        uint64_t end = first + (axis == AXES ? 1 : machine->box.axes[axis].count);
        if (value < first || value >= end)
            continue;
        enum machine_outcome outcome = axis == AXES ? MACHINE_OUT_OF_STEPS : machine_run(machine);
        bool is_factored =
            outcome == MACHINE_NEEDS_SPLIT && machine->split.axis == axis && machine->split.factors;
        if (outcome == MACHINE_OUT_OF_STEPS || is_factored || proof->has_failed)
            return false;
        shift->first = first > shift->first ? first : shift->first;
        shift->end = end < shift->end ? end : shift->end;
    }
    return true;
}

static bool prove(struct shift *shift, const struct shift_question *question,
                  struct machine *machine, int64_t steps)
{
    bool is_for_all = question->argument == IR_NONE;
    struct proof proof = {.observer.watch = is_for_all ? watch_all : watch_one_argument,
                          .question = question};
    if (!machine_load(machine, question->slice, question->launch, &proof.observer, steps))
        return false;
    bool is_wide = true;
    if (shift->moving < INPUT_REST) {
        machine->moving_offset = (uint32_t)shift->moving;
    } else {
        machine->moving_parameter =
            question->slice->parameters.items[shift->moving - INPUT_PARAMETERS];
        is_wide = machine_argument(machine, machine->moving_parameter)->size == sizeof(uint64_t);
    }
    shift->end = UINT64_C(1) << (is_wide ? 40 : 31);
    proof.slopes = alloc_zeroed(question->slice->ir->objects.count, sizeof *proof.slopes);
    bool holds =
        shift->inputs.items[shift->moving] < shift->end && run_boxes(shift, machine, &proof);
    shift->slope = is_for_all ? 0 : proof.slopes[question->argument].bytes;
    free(proof.slopes);
    return holds;
}

void shift_learn(struct shift *shift, const struct shift_question *question,
                 const accesses *footprint, struct machine *machine, int64_t steps)
{
    /* The first of two launches in a row shows which input moves. */
    if (++shift->misses < MISSES_PER_PROOF - 1)
        return;
    read_inputs(shift, question);
    ptrdiff_t changed = shift->misses == MISSES_PER_PROOF ? only_change(shift) : NO_INPUT;
    shift->misses %= MISSES_PER_PROOF;
    shift->first = shift->end = shift->kept_inputs.count = shift->kept.count = 0;
    ARRAY_FOREACH (input, &shift->inputs)
        ARRAY_PUSH(&shift->kept_inputs, *input);
    if (changed == NO_INPUT)
        return;
    shift->moving = (size_t)changed;
    if (!prove(shift, question, machine, steps * RUNS_PER_PROOF)) {
        shift->end = 0;
        return;
    }
    for (size_t i = 0; footprint && i < footprint->count; i++)
        ARRAY_PUSH(&shift->kept, footprint->items[i]);
}

void shift_free(struct shift *shift)
{
    ARRAY_FREE(&shift->inputs);
    ARRAY_FREE(&shift->kept_inputs);
    ARRAY_FREE(&shift->kept);
}
