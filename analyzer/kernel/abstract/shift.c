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

bool shift_answer(struct shift *shift, const struct shift_question *question, accesses *footprint)
{
    if (shift->end == 0)
        return false;
    read_inputs(shift, question);
    uint64_t value = shift->inputs.items[shift->moving];
    if (value < shift->first || value >= shift->end ||
        only_change(shift) != (ptrdiff_t)shift->moving)
        return false;
    uint64_t distance = (value - shift->kept_inputs.items[shift->moving]) * (uint64_t)shift->slope;
    footprint->count = 0;
    ARRAY_FOREACH (access, &shift->kept) {
        struct kernel_access *moved = ARRAY_APPEND(footprint);
        *moved = *access;
        moved->region.start += distance;
    }
    return true;
}

struct proof {
    struct observer observer;
    const struct shift_question *question;
    int64_t slope;
    bool has_slope, has_failed;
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
static bool stays_inside(const struct shift_question *question, struct machine *machine,
                         const struct step *step)
{
    const struct value *address = machine_operand(machine, step, IR_POINTER);
    wide low = -(wide)question->slack;
    wide end = (wide)question->size - machine_operand(machine, step, IR_LENGTH)->constant + 1;
    struct affine affine;
    bool wraps = !affine_of(&affine, address, &machine->box, step->operand_width, true);
    if (!wraps && affine.low >= low && affine.high < end)
        return true;
    if (affine.axes)
        machine->split = affine_split(&affine, &machine->box, affine.low < low ? low : end);
    return false;
}

static bool watch(struct observer *observer, struct machine *machine, const struct step *step)
{
    struct proof *proof = (struct proof *)observer;
    const struct value *address = machine_operand(machine, step, IR_POINTER);
    if (address->base && address->base - 1 != proof->question->argument)
        return true;
    if (address->kind == VALUE_SPLIT) {
        machine->split = address->split;
        return false;
    }
    if (!is_plain(machine, step))
        return proof->has_failed = true;
    if (!stays_inside(proof->question, machine, step))
        return proof->has_failed |= !address->axes;
    unsigned axis = moving_axis(&machine->box);
    int64_t slope = address->axes >> axis & 1 ? address->slopes[axis] : 0;
    proof->has_failed |= proof->has_slope && proof->slope != slope;
    proof->slope = slope;
    proof->has_slope = true;
    return true;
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
    struct proof proof = {.observer.watch = watch, .question = question};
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
    bool holds =
        shift->inputs.items[shift->moving] < shift->end && run_boxes(shift, machine, &proof);
    shift->slope = proof.slope;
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
    ARRAY_FOREACH (access, footprint)
        ARRAY_PUSH(&shift->kept, *access);
}

void shift_free(struct shift *shift)
{
    ARRAY_FREE(&shift->inputs);
    ARRAY_FREE(&shift->kept_inputs);
    ARRAY_FREE(&shift->kept);
}
