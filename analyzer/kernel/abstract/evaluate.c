/* The value of one step. */
#include "kernel/abstract/machine.h"

#include <string.h>

static void add_id(const struct box *box, unsigned id, uint64_t factor, struct value *result)
{
    result->constant += factor * box->origin[id];
    for (uint32_t axis = 0; axis < box->axis_count; axis++)
        if (box->axes[axis].id == id) {
            result->axes |= (uint8_t)(1U << axis);
            result->slopes[axis] = (int64_t)(factor * box->axes[axis].step);
        }
}

static void global_index(const struct machine *machine, unsigned d, unsigned width,
                         struct value *result)
{
    struct value index;
    value_set(&index, VALUE_EXACT, 0);
    add_id(&machine->box, d, 1, &index);
    add_id(&machine->box, GROUP_IDS + d, machine->grid.local[d], &index);
    value_set(result, VALUE_EXACT, 0);
    value_accumulate(result, &index, 1, width);
}

static void add_global_offset(const struct machine *machine, unsigned d, unsigned width,
                              struct value *result)
{
    if (d != machine->moving_offset) {
        result->constant += machine->grid.offset[d];
        return;
    }
    struct value offset;
    value_set(&offset, VALUE_EXACT, 0);
    add_id(&machine->box, MOVING_ID, 1, &offset);
    value_accumulate(result, &offset, 1, width);
}

static void query_dimension(const struct machine *machine, const struct ir_op *op, unsigned d,
                            struct value *result)
{
    const struct grid *grid = &machine->grid;
    value_set(result, VALUE_EXACT, 0);
    if (op->code == IR_GLOBAL_ID)
        global_index(machine, d, op->width, result);
    if (op->code == IR_GLOBAL_ID || op->code == IR_GLOBAL_OFFSET)
        add_global_offset(machine, d, op->width, result);
    else if (op->code == IR_GLOBAL_SIZE)
        result->constant = grid->global[d];
    else if (grid->is_open[d])
        value_set_unknown(result, CAUSE_LOCAL_SIZE);
    else if (op->code == IR_LOCAL_ID || op->code == IR_GROUP_ID)
        add_id(&machine->box, op->code == IR_LOCAL_ID ? d : GROUP_IDS + d, 1, result);
    else if (op->code == IR_LOCAL_SIZE)
        result->constant = grid_local_size(grid, d, machine->box.origin[GROUP_IDS + d]);
    else
        result->constant = op->code == IR_GROUP_COUNT ? grid->groups[d] : grid->local[d];
    result->constant &= ir_mask(op->width);
}

static void query(const struct machine *machine, const struct ir_op *op,
                  const struct value *dimension, struct value *result)
{
    if (op->code == IR_WORK_DIMENSIONS)
        value_set(result, VALUE_EXACT, machine->grid.dimensions);
    else if (dimension->kind == VALUE_SPLIT)
        *result = *dimension;
    else if (!value_is_constant(dimension))
        value_set_unknown(result, dimension->cause);
    else if (dimension->constant >= 3)
        value_set(result, VALUE_EXACT, op->code >= IR_GLOBAL_SIZE && op->code <= IR_GROUP_COUNT);
    else
        query_dimension(machine, op, (unsigned)dimension->constant, result);
}

static void read_argument(const struct machine *machine, const struct ir_op *op,
                          struct value *result)
{
    const struct kernel_argument *argument = machine_argument(machine, op->object);
    size_t size = op->width / 8;
    value_set(result, VALUE_EXACT, 0);
    bool moves = op->object == machine->moving_parameter;
    if (moves && op->number == 0 && size == argument->size)
        add_id(&machine->box, MOVING_ID, 1, result);
    else if (!moves && argument->form == KERNEL_ARG_VALUE && size &&
             op->number + size <= argument->size)
        memcpy(&result->constant, (const char *)argument->value + op->number, size);
    else
        value_set_unknown(result, CAUSE_ARGUMENT);
}

static void measure_image(const struct machine *machine, const struct ir_op *op,
                          const struct value *image, struct value *result)
{
    const struct kernel_image *shape = machine_argument(machine, image->base - 1)->image;
    if (shape && op->number < 3)
        value_set(result, VALUE_EXACT, shape->extent[op->number] & ir_mask(op->width));
    else
        value_set_unknown(result, CAUSE_ARGUMENT);
}

static void select_value(const struct machine *machine, const struct step *step,
                         struct value *result)
{
    const struct value *condition = machine_operand(machine, step, 0);
    const struct value *a = machine_operand(machine, step, 1),
                       *b = machine_operand(machine, step, 2);
    *result = value_is_constant(condition) && !condition->constant ? *b : *a;
    if (value_is_constant(condition) || value_equals(a, b))
        return;
    if (condition->kind == VALUE_SPLIT)
        *result = *condition;
    else if (condition->kind == VALUE_EXACT && condition->axes)
        value_set_split(result, box_halve(&machine->box, condition->axes));
    else
        value_join(result, b, step->op->width, condition->cause);
}

static bool compare_with_null(const struct machine *machine, const struct value *pointer,
                              const struct value *other, struct value *result)
{
    if (!pointer->base || !value_is_constant(other) || other->constant)
        return false;
    uint32_t object = pointer->base - 1;
    bool is_null = false;
    if (machine->slice->ir->objects.items[object].kind == IR_BUFFER) {
        const struct kernel_argument *argument = machine_argument(machine, object);
        is_null = argument->form != KERNEL_ARG_MEMORY;
        if (is_null && (argument->form != KERNEL_ARG_NULL || pointer->kind != VALUE_EXACT ||
                        pointer->axes || pointer->constant))
            return false;
    }
    value_set(result, VALUE_EXACT, is_null);
    return true;
}

static void operate(const struct machine *machine, const struct step *step, struct value *result)
{
    const struct ir_op *op = step->op;
    const uint32_t *operands = machine->slice->links.items + step->operands;
    const struct value *a = &machine->values.items[operands[0]];
    const struct value *b = &machine->values.items[operands[op->operands.count - 1]];
    struct operation operation = {&machine->box, op->code, op->width, step->operand_width,
                                  op->flags & IR_SIGNED};
    if (op->code >= IR_FLOAT_ADD)
        value_operate_on_reals(&operation, op->number, a, b, result);
    else if (op->flags & IR_GLOBAL_INDEX && machine->grid.is_open[op->number] &&
             machine->grid.global[op->number] <= INT32_MAX)
        global_index(machine, (unsigned)op->number, op->width, result);
    else if (op->code != IR_EQUAL || !(compare_with_null(machine, a, b, result) ||
                                       compare_with_null(machine, b, a, result)))
        value_operate(&operation, a, b, result);
}

void machine_note(struct machine *machine, const struct value *value)
{
    if (machine->observer->takes_fingerprint)
        machine->fingerprint = key_with(key_with(machine->fingerprint, value->constant),
                                        value->base * 4 + value->kind);
}

/* An unknown value is a function of its operands, unless it is each work-item's own. */
static void note_unknown(struct machine *machine, const struct step *step)
{
    unsigned inherited = 0;
    for (uint32_t i = 0; !step->is_blind && i < step->op->operands.count; i++) {
        machine_note(machine, machine_operand(machine, step, i));
        inherited |=
            machine->slice->ir->ops.items[ir_operand(machine->slice->ir, step->op, i)].traits;
    }
    bool is_own = step->op->code == IR_LOAD ? step->op->atomic != IR_PLAIN
                                            : step->op->traits & ~inherited & IR_VARYING;
    for (unsigned d = 0; is_own && d < 3; d++)
        machine->fingerprint = key_with(machine->fingerprint, machine->box.origin[d]);
}

void machine_evaluate(struct machine *machine, const struct step *step, struct value *result)
{
    const struct ir_op *op = step->op;
    if (step->is_blind || op->code == IR_OPAQUE) {
        value_set_unknown(result, op->traits & IR_LOADED ? CAUSE_MEMORY : CAUSE_UNMODELLED);
    } else if (op->code == IR_CONSTANT) {
        value_set(result, VALUE_EXACT, op->number);
    } else if (op->code == IR_LOAD) {
        machine_read(machine, step, result);
    } else if (op->code == IR_COPY_EVENT) {
        *result = *machine_operand(machine, step, 0);
        if (value_is_constant(result) && !result->constant)
            result->constant = ++machine->events;
    } else if (op->code > IR_SELECT) {
        operate(machine, step, result);
    } else if (op->code == IR_SELECT) {
        select_value(machine, step, result);
    } else if (op->code == IR_ARGUMENT) {
        read_argument(machine, op, result);
    } else if (op->code == IR_UNSET) {
        value_set_unknown(result, CAUSE_UNMODELLED);
        result->may_be_unset = true;
    } else if (op->code == IR_ADDRESS) {
        value_set(result, VALUE_EXACT, 0);
        result->base = op->object + 1;
    } else if (op->code == IR_IMAGE_EXTENT) {
        measure_image(machine, op, machine_operand(machine, step, 0), result);
    } else {
        query(machine, op, machine_operand(machine, step, 0), result);
    }
    if (machine->observer->takes_fingerprint && value_is_vague(result))
        note_unknown(machine, step);
}
