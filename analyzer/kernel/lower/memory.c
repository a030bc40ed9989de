/* Loads and stores. */
#include "kernel/lower/memory.h"

#include "kernel/lower/indexes.h"
#include "kernel/lower/instructions.h"
#include "kernel/lower/ordering.h"

struct pointer pointer_operand(struct lowering *to, LLVMValueRef user, unsigned index)
{
    uint32_t address = lower_operand(to, user, index).ops[0];
    return (struct pointer){.address = address,
                            .space = (uint8_t)type_space(LLVMTypeOf(LLVMGetOperand(user, index))),
                            .scope = KERNEL_SCOPE_DEVICE};
}

uint32_t emit_size(struct lowering *to, uint64_t size)
{
    return emit_constant(to, to->ir.header.pointer_width, size);
}

struct ir_op access_op(struct pointer pointer, unsigned uses, unsigned flags)
{
    return OP(.code = IR_ACCESS, .uses = (uint8_t)uses, .space = pointer.space,
              .scope = pointer.scope, .flags = pointer.flags | flags);
}

/* An access per run of the chosen lanes. `data` is NULL for a read. */
static void emit_lane_accesses(struct lowering *to, struct ir_op op, uint32_t address,
                               LLVMTypeRef type, unsigned chosen, const struct lanes *data)
{
    uint32_t count = type_lanes(type);
    uint64_t size = LLVMStoreSizeOfType(to->layout, type_element(type));
    for (uint32_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && chosen >> end & 1;)
            end++;
        if (end == first)
            continue;
        uint32_t start = first ? emit_with(to, IR_OFFSET, false, address, first * size) : address;
        uint32_t operands[] = {start, emit_size(to, (end - first) * size),
                               data ? data->ops[first] : IR_NONE};
        emit_op(to, op, operands, data ? 3 : 2);
    }
}

struct lanes emit_read(struct lowering *to, struct pointer from, LLVMTypeRef type, unsigned chosen,
                       enum ir_atomic atomic)
{
    struct ir_op op = access_op(from, atomic ? KERNEL_READS_ATOMICALLY : KERNEL_READS, 0);
    op.atomic = (uint8_t)atomic;
    emit_lane_accesses(to, op, from.address, type, chosen, NULL);
    op.code = IR_LOAD;
    op.width = type_width(to, type);
    op.flags |= type_is_float(type) ? IR_IS_FLOAT : 0;
    struct lanes lanes = {.count = type_lanes(type)};
    for (uint32_t lane = 0; lane < lanes.count; lane++) {
        op.number = lane * op.width / 8;
        lanes.ops[lane] = EMIT(to, op, from.address);
    }
    return lanes;
}

void emit_write(struct lowering *to, struct pointer into, LLVMTypeRef type, unsigned chosen,
                const struct lanes *data)
{
    uint8_t width = type_width(to, type);
    struct ir_op op = access_op(into, KERNEL_WRITES, width && width % 8 == 0 ? IR_ITEMIZED : 0);
    emit_lane_accesses(to, op, into.address, type, chosen, data);
    op.code = IR_STORE;
    op.width = op.flags & IR_ITEMIZED ? width : 0;
    for (uint32_t lane = 0; lane < data->count; lane++) {
        op.number = lane * op.width / 8;
        if (chosen >> lane & 1)
            EMIT(to, op, into.address, data->ops[lane]);
    }
}

void emit_atomic_store(struct lowering *to, struct pointer into, uint64_t size, uint32_t value)
{
    struct ir_op op = access_op(into, KERNEL_WRITES_ATOMICALLY, 0);
    op.atomic = IR_ATOMIC_SET;
    EMIT(to, op, into.address, emit_size(to, size), value);
}

static bool is_atomic(LLVMValueRef instruction)
{
    return LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
}

void emit_inner_indexes(struct lowering *to, LLVMValueRef user, unsigned position, unsigned uses)
{
    struct inner_indexes indexes = indexes_within(user, position);
    for (const struct inner_index *at = indexes.items; at < indexes.items + indexes.count; at++)
        EMIT(to, OP(.code = IR_INDEX, .number = at->length, .uses = (uint8_t)uses),
             pointer_operand(to, user, position).address,
             emit_resize(to, true, to->ir.header.pointer_width, lower_value(to, at->value).ops[0]));
}

struct lanes lower_load(struct lowering *to, LLVMValueRef load)
{
    struct pointer from = pointer_operand(to, load, 0);
    if (is_atomic(load))
        ordering_note_instruction(to, load);
    emit_inner_indexes(to, load, 0, KERNEL_READS);
    from.flags = LLVMGetVolatile(load) ? IR_VOLATILE : 0;
    return emit_read(to, from, LLVMTypeOf(load), lanes_used_of(load),
                     is_atomic(load) ? IR_ATOMIC_READ : IR_PLAIN);
}

void lower_store(struct lowering *to, LLVMValueRef store)
{
    struct pointer into = pointer_operand(to, store, 1);
    emit_inner_indexes(to, store, 1, KERNEL_WRITES);
    into.flags = LLVMGetVolatile(store) ? IR_VOLATILE : 0;
    struct lanes data = lower_operand(to, store, 0);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(store, 0));
    if (is_atomic(store)) {
        ordering_note_instruction(to, store);
        emit_atomic_store(to, into, LLVMStoreSizeOfType(to->layout, type), data.ops[0]);
        return;
    }
    if (into.space == IR_IN_PRIVATE && !to->block &&
        to->ir.ops.items[data.ops[0]].code == IR_UNSET &&
        to->ir.ops.items[data.ops[data.count - 1]].code == IR_UNSET)
        return;
    unsigned assigned = lanes_assigned_by(store);
    emit_write(to, into, type, assigned, &data);
    emit_lane_accesses(to, access_op(into, KERNEL_WRITES, IR_ITEMIZED | IR_REWRITES), into.address,
                       type, ~assigned, &data);
}
