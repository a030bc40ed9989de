/* The memory whose contents can be known: private arrays, constant tables and structures that are
 * passed by value. */
#include "kernel/abstract/machine.h"

#include <string.h>

enum { MAX_CELLS = 256, CELLS_PER_STEP = 8 };

static bool is_fixed(const struct value *address)
{
    return address->base && address->kind == VALUE_EXACT && !address->axes;
}

static struct split split_to_fix(const struct machine *machine, const struct value *address)
{
    return address->kind == VALUE_SPLIT ? address->split : box_halve(&machine->box, address->axes);
}

/* The bytes of an object that nothing writes, or NULL. */
static const unsigned char *fixed_bytes(const struct machine *machine, uint32_t number,
                                        uint64_t offset, uint64_t size)
{
    const struct ir *ir = machine->slice->ir;
    const struct ir_object *object = &ir->objects.items[number];
    const struct kernel_argument *argument = machine_argument(machine, number);
    struct trace_bytes all = {ir->bytes.items + object->data, object->data_size};
    if (object->kind == IR_VALUE && argument->form == KERNEL_ARG_VALUE &&
        number != machine->moving_parameter)
        all = (struct trace_bytes){argument->value, argument->size};
    if (object->uses & IR_ANY_WRITE || offset >= all.size || size > all.size - offset)
        return NULL;
    return (const unsigned char *)all.data + offset;
}

static struct cell *newest_overlapping(struct machine *machine, uint32_t object, uint64_t offset,
                                       uint64_t size)
{
    machine->steps_left -= (int64_t)machine->cells.count / CELLS_PER_STEP;
    for (size_t i = machine->cells.count; i-- > 0;) {
        struct cell *cell = &machine->cells.items[i];
        if (cell->object == object &&
            (offset - cell->offset < cell->size || cell->offset - offset < size))
            return cell;
    }
    return NULL;
}

static void read_cell(const struct cell *cell, uint64_t offset, uint64_t size, struct value *result)
{
    uint64_t skipped = offset - cell->offset;
    if (skipped > cell->size || size > cell->size - skipped)
        return;
    if (cell->form == CELL_VALUE) {
        if (size == cell->size)
            *result = cell->value;
        return;
    }
    value_set(result, VALUE_EXACT, 0);
    if (cell->form == CELL_BYTES)
        memcpy(&result->constant, cell->bytes + skipped, size);
    else
        memset(&result->constant, (int)cell->value.constant, size);
}

void machine_read(struct machine *machine, const struct step *step, struct value *result)
{
    const struct ir_op *op = step->op;
    const struct value *address = machine_operand(machine, step, 0);
    value_set_unknown(result, op->traits & IR_LOADED ? CAUSE_MEMORY : CAUSE_UNMODELLED);
    if (!address->base || ir_is_shared(machine->slice->ir, address->base - 1) || !op->width ||
        op->width % 8 || value_is_vague(address))
        return;
    if (!is_fixed(address)) {
        value_set_split(result, split_to_fix(machine, address));
        return;
    }
    uint64_t offset = address->constant + op->number, size = op->width / 8;
    struct cell fixed = {.form = CELL_BYTES, .offset = offset, .size = size};
    fixed.bytes = fixed_bytes(machine, address->base - 1, offset, size);
    const struct cell *cell =
        fixed.bytes ? &fixed : newest_overlapping(machine, address->base - 1, offset, size);
    if (cell)
        read_cell(cell, offset, size, result);
    else if (address->base <= machine->slice->ir->header.parameter_count)
        result->cause = CAUSE_ARGUMENT;
}

static void forget(struct machine *machine, uint32_t object)
{
    size_t kept = 0;
    machine->steps_left -= (int64_t)machine->cells.count / CELLS_PER_STEP;
    ARRAY_FOREACH (cell, &machine->cells)
        if (cell->object != object)
            machine->cells.items[kept++] = *cell;
    machine->memory_version += kept != machine->cells.count;
    machine->cells.count = kept;
}

/* In doubt the old contents may stay, so knowledge is only ever lost, and loops settle. */
static void put(struct machine *machine, const struct cell *cell)
{
    struct cell *old = newest_overlapping(machine, cell->object, cell->offset, cell->size);
    if (old && old->offset == cell->offset && old->size == cell->size && old->form == CELL_VALUE &&
        cell->form == CELL_VALUE) {
        struct value value = cell->value;
        if (machine->is_in_doubt)
            value_widen(&value, &old->value, machine->doubt_cause);
        machine->memory_version += !value_equals(&value, &old->value);
        old->value = value;
    } else if (!machine->is_in_doubt && machine->cells.count < MAX_CELLS) {
        ARRAY_PUSH(&machine->cells, *cell);
        machine->memory_version++;
    } else if (old) {
        forget(machine, cell->object);
    }
}

static bool describe_write(const struct machine *machine, const struct step *step,
                           struct cell *cell)
{
    const struct ir_op *op = step->op;
    const struct value *second = machine_operand(machine, step, 1);
    const struct value *data = machine_operand(machine, step, IR_DATA);
    if (op->code == IR_STORE) {
        cell->offset += op->number;
        cell->size = op->width / 8;
        cell->value = *second;
        return cell->size;
    }
    if (!data || !value_is_constant(second) || !second->constant)
        return false;
    cell->size = second->constant;
    cell->value = *data;
    cell->form = op->flags & IR_COPIES ? CELL_BYTES : CELL_FILLED;
    if (op->flags & IR_COPIES && is_fixed(data))
        cell->bytes = fixed_bytes(machine, data->base - 1, data->constant, cell->size);
    return cell->bytes || (op->flags & IR_FILLS && value_is_constant(data));
}

bool machine_write(struct machine *machine, const struct step *step)
{
    const struct ir *ir = machine->slice->ir;
    const struct ir_op *op = step->op;
    const struct value *address = machine_operand(machine, step, 0);
    if (!(op->uses & IR_ANY_WRITE) || (op->code == IR_ACCESS && op->flags & IR_ITEMIZED) ||
        (address->base && ir_is_shared(ir, address->base - 1)))
        return true;
    if (address->base && !is_fixed(address) && !value_is_vague(address)) {
        machine->split = split_to_fix(machine, address);
        return false;
    }
    machine_note(machine, address);
    machine_note(machine, machine_operand(machine, step, 1));
    struct cell cell = {.object = address->base - 1, .offset = address->constant};
    if (is_fixed(address) && !(op->flags & IR_ON_FAILURE) && describe_write(machine, step, &cell))
        put(machine, &cell);
    else if (address->base)
        forget(machine, cell.object);
    else
        IR_FOREACH (object, ir, op->targets)
            forget(machine, object);
    return true;
}
