#include "kernel/abstract/operand.h"

#define DOUBTS(subject)                                                                       \
    {                                                                                         \
        [CAUSE_UNMODELLED] = subject " depends on a computation that clrace does not follow", \
        [CAUSE_MEMORY] = subject " depends on data in memory",                                \
        [CAUSE_FLOAT] = subject " depends on floating-point arithmetic",                      \
        [CAUSE_LOCAL_SIZE] = subject " depends on a local size that the driver chooses",      \
        [CAUSE_ARGUMENT] = subject " depends on an argument whose value is not known",        \
        [CAUSE_ADDRESS] = subject " depends on where memory was allocated"                    \
    }

static const char *const address_doubts[CAUSE_COUNT] = DOUBTS("its address");
static const char *const branch_doubts[CAUSE_COUNT] = DOUBTS("whether it happens");

bool operand_is_settled(struct machine *machine, const struct value *value)
{
    if (!value || value_is_vague(value) || (value->kind == VALUE_EXACT && !value->axes))
        return true;
    machine->split =
        value->kind == VALUE_SPLIT ? value->split : box_halve(&machine->box, value->axes);
    return false;
}

bool operand_read_signed(struct machine *machine, const struct value *value, unsigned width,
                         struct affine *affine)
{
    if (value->kind == VALUE_SPLIT) {
        machine->split = value->split;
        return false;
    }
    if (value->kind == VALUE_EXACT && !affine_of(affine, value, &machine->box, width, true)) {
        machine->split = box_halve(&machine->box, value->axes);
        return false;
    }
    if (value->kind == VALUE_UNKNOWN || !affine_of(affine, value, &machine->box, width, true))
        *affine = (struct affine){-(wide)INT64_MAX, -(wide)INT64_MAX, INT64_MAX, 0, {0}};
    return true;
}

bool operand_read_extent(struct machine *machine, const struct step *step, struct extent *extent)
{
    static const enum ir_access_operand operands[] = {IR_LENGTH, IR_REPEATS, IR_STRIDE};
    *extent = (struct extent){.repeats = 1};
    uint64_t *numbers[] = {&extent->length, &extent->repeats, &extent->stride};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        const struct value *value = machine_operand(machine, step, operands[i]);
        if (!operand_is_settled(machine, value))
            return false;
        if (value && value_is_constant(value) && value->constant <= UNSIZED)
            *numbers[i] = value->constant;
        else if (value && !extent->doubt)
            extent->doubt = doubt_of_address(value);
    }
    return true;
}

const char *doubt_of_access(const struct machine *machine, const struct ir_op *op)
{
    if (machine->is_in_doubt)
        return branch_doubts[machine->doubt_cause];
    if (op->flags & IR_REWRITES)
        return "a compiler may store a whole vector when some of its components are assigned";
    return op->flags & IR_ON_FAILURE ? "a compare-and-swap stores what it found only if it fails"
                                     : NULL;
}

const char *doubt_of_address(const struct value *vague)
{
    return address_doubts[vague->cause];
}

bool image_is_plausible(const struct kernel_image *image)
{
    for (unsigned d = 0; image && d < 3; d++)
        if (!image->extent[d] || image->extent[d] > INT32_MAX ||
            (d && image->pitch[d - 1] > UNSIZED))
            return false;
    return image && image->pixel_size;
}
