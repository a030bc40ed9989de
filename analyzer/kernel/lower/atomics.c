/* Atomic instructions and functions. */
#include "kernel/lower/builtins.h"
#include "kernel/lower/instructions.h"
#include "kernel/lower/memory.h"
#include "kernel/lower/ordering.h"

#include <string.h>

/* The operands after the pointer are `count` values. */
static struct lanes emit_update(struct lowering *to, LLVMValueRef user, struct pointer pointer,
                                enum ir_atomic atomic, LLVMTypeRef type, unsigned count)
{
    uint32_t operands[3] = {pointer.address};
    for (unsigned i = 1; i <= count; i++)
        operands[i] = lower_operand(to, user, i).ops[0];
    struct ir_op op = access_op(pointer, KERNEL_READS_ATOMICALLY | KERNEL_WRITES_ATOMICALLY, 0);
    op.atomic = (uint8_t)atomic;
    emit_inner_indexes(to, user, 0, KERNEL_WRITES_ATOMICALLY);
    EMIT(to, op, pointer.address, emit_size(to, LLVMStoreSizeOfType(to->layout, type)),
         count ? operands[count] : emit_size(to, 1));
    op.code = IR_LOAD;
    op.width = type_width(to, LLVMIsACallInst(user) ? LLVMTypeOf(user) : type);
    return one_lane(LLVMGetFirstUse(user) ? emit_op(to, op, operands, count + 1) : IR_NONE);
}

struct lanes lower_atomic_instruction(struct lowering *to, LLVMValueRef instruction)
{
    struct pointer pointer = pointer_operand(to, instruction, 0);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 1));
    ordering_note_instruction(to, instruction);
    if (LLVMIsAAtomicRMWInst(instruction)) {
        LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
        enum ir_atomic atomic = operation == LLVMAtomicRMWBinOpAdd   ? IR_ATOMIC_UP
                                : operation == LLVMAtomicRMWBinOpSub ? IR_ATOMIC_DOWN
                                : operation >= LLVMAtomicRMWBinOpMax ? IR_ATOMIC_BOUND
                                                                     : IR_ATOMIC_SET;
        return emit_update(to, instruction, pointer, atomic, type, 1);
    }
    struct lanes pair = emit_update(to, instruction, pointer, IR_ATOMIC_COMPARE, type, 2);
    if (pair.ops[0] != IR_NONE)
        pair.ops[pair.count++] =
            emit_binary(to, IR_EQUAL, false, pair.ops[0], lower_operand(to, instruction, 1).ops[0]);
    return pair;
}

void lower_fence_instruction(struct lowering *to, LLVMValueRef fence)
{
    ordering_note_instruction(to, fence);
    to->ir.header.fences = IR_FENCES_ALL;
}

static const struct atomic_function {
    const char *name;
    enum ir_atomic atomic;
    unsigned values;
    bool ignores_zero;
} atomic_functions[] = {
    {"add", IR_ATOMIC_UP, 1, true},        {"sub", IR_ATOMIC_DOWN, 1, true},
    {"inc", IR_ATOMIC_UP, 0, false},       {"dec", IR_ATOMIC_DOWN, 0, false},
    {"min", IR_ATOMIC_BOUND, 1, false},    {"max", IR_ATOMIC_BOUND, 1, false},
    {"or", IR_ATOMIC_SET, 1, true},        {"xor", IR_ATOMIC_SET, 1, true},
    {"and", IR_ATOMIC_SET, 1, false},      {"xchg", IR_ATOMIC_SET, 1, false},
    {"exchange", IR_ATOMIC_SET, 1, false}, {"cmpxchg", IR_ATOMIC_COMPARE, 2, false},
    {"load", IR_ATOMIC_READ, 0, false},    {"flag_test_and_set", IR_ATOMIC_SET, 0, false},
};

static bool lower_atomic_store(struct lowering *to, const struct builtin_call *call,
                               const char *name)
{
    struct pointer pointer = pointer_operand(to, call->instruction, 0);
    if (starts_with(name, "flag_clear") || starts_with(name, "store"))
        pointer.scope = ordering_note_call(to, call, KERNEL_WRITES_ATOMICALLY);
    if (starts_with(name, "flag_clear")) {
        emit_atomic_store(to, pointer, 4, emit_constant(to, 32, 0));
        return true;
    }
    if (!starts_with(name, "store") && !starts_with(name, "init"))
        return false;
    struct lanes data = lower_operand(to, call->instruction, 1);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call->instruction, 1));
    if (starts_with(name, "init"))
        emit_write(to, pointer, type, EVERY_LANE, &data);
    else
        emit_atomic_store(to, pointer, LLVMStoreSizeOfType(to->layout, type), data.ops[0]);
    return true;
}

bool lower_atomic_call(struct lowering *to, const struct builtin_call *call, struct lanes *result)
{
    if (ordering_note_fence(to, call))
        return true;
    if (!starts_with(call->name, "atomic_") && !starts_with(call->name, "atom_"))
        return false;
    const char *name = strchr(call->name, '_') + 1;
    if (starts_with(name, "fetch_"))
        name += strlen("fetch_");
    for (size_t i = 0; i < COUNT_OF(atomic_functions); i++) {
        struct atomic_function function = atomic_functions[i];
        if (!starts_with(name, function.name) || call->count <= function.values ||
            type_lanes(LLVMTypeOf(call->instruction)) != 1)
            continue;
        struct pointer pointer = pointer_operand(to, call->instruction, 0);
        pointer.scope = ordering_note_call(
            to, call,
            KERNEL_READS_ATOMICALLY |
                (function.atomic == IR_ATOMIC_READ ? 0 : KERNEL_WRITES_ATOMICALLY));
        LLVMTypeRef type =
            starts_with(name, "flag") ? LLVMInt32Type() : LLVMTypeOf(call->instruction);
        /* OpenCL 1 has no atomic load, so programs add zero. */
        if (function.atomic == IR_ATOMIC_READ ||
            (function.ignores_zero && LLVMIsNull(LLVMGetOperand(call->instruction, 1))))
            *result = emit_read(to, pointer, type, EVERY_LANE, IR_ATOMIC_READ);
        else
            *result =
                emit_update(to, call->instruction, pointer, function.atomic, type, function.values);
        return true;
    }
    return lower_atomic_store(to, call, name);
}
