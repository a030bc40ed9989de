/* The functions, other than atomic ones and asynchronous copies, that read or write through a
 * pointer. */
#include "kernel/lower/builtins.h"
#include "kernel/lower/memory.h"

#include <string.h>

/* vloadn(offset, p) and vstoren(data, offset, p), with their forms for halves. */
static bool lower_vector_access(struct lowering *to, const struct builtin_call *call,
                                struct lanes *result)
{
    bool stores = starts_with(call->name, "vstore"), is_half = strstr(call->name, "_half");
    if (call->count != 2U + stores)
        return false;
    LLVMTypeRef type =
        LLVMTypeOf(stores ? LLVMGetOperand(call->instruction, 0) : call->instruction);
    uint32_t count = type_lanes(type);
    uint64_t element = is_half ? 2 : type_width(to, type) / 8;
    uint64_t step = element * (count == 3 && strstr(call->name, "a_half") ? 4 : count);
    struct pointer pointer = pointer_operand(to, call->instruction, 1U + stores);
    uint32_t index = lower_operand(to, call->instruction, stores).ops[0];
    pointer.address = emit_binary(to, IR_OFFSET, false, pointer.address,
                                  emit_with(to, IR_MULTIPLY, false, index, step));
    struct lanes data = stores ? lower_operand(to, call->instruction, 0) : (struct lanes){0};
    LLVMTypeRef stored = is_half ? LLVMVectorType(LLVMHalfType(), count) : type;
    if (stores) {
        for (uint32_t lane = 0; is_half && lane < count; lane++)
            data.ops[lane] = emit_unary(to, IR_OPAQUE, false, 16, data.ops[lane]);
        emit_write(to, pointer, stored, EVERY_LANE, &data);
        return true;
    }
    *result = emit_read(to, pointer, stored, lanes_used_of(call->instruction), IR_PLAIN);
    for (uint32_t lane = 0; is_half && lane < count; lane++)
        result->ops[lane] = emit_unary(to, IR_OPAQUE, false, 32, result->ops[lane]);
    return true;
}

static void lower_block_write(struct lowering *to, const struct builtin_call *call, bool copies)
{
    struct pointer into = pointer_operand(to, call->instruction, 0);
    uint32_t data = lower_operand(to, call->instruction, 1).ops[0];
    uint32_t length = lower_operand(to, call->instruction, 2).ops[0];
    emit_inner_indexes(to, call->instruction, 0, KERNEL_WRITES);
    if (copies) {
        emit_inner_indexes(to, call->instruction, 1, KERNEL_READS);
        EMIT(to, access_op(pointer_operand(to, call->instruction, 1), KERNEL_READS, 0), data,
             length);
    }
    EMIT(to, access_op(into, KERNEL_WRITES, copies ? IR_COPIES : IR_FILLS), into.address, length,
         data);
}

/* Mathematical functions that give a second result through their last argument. */
static bool lower_second_result(struct lowering *to, const struct builtin_call *call,
                                struct lanes *result)
{
    static const char *const names[] = {"sincos", "fract", "modf", "frexp", "lgamma_r", "remquo"};
    enum { FIRST_WITH_INTEGERS = 3 };
    for (size_t i = 0; i < COUNT_OF(names) && call->count > 1; i++) {
        if (strcmp(call->name, names[i]) != 0)
            continue;
        *result = lower_opaque(to, call->instruction, call->count - 1, OP(.code = IR_OPAQUE));
        LLVMTypeRef type = i < FIRST_WITH_INTEGERS ? LLVMTypeOf(call->instruction)
                                                   : LLVMVectorType(LLVMInt32Type(), result->count);
        emit_write(to, pointer_operand(to, call->instruction, call->count - 1), type, EVERY_LANE,
                   result);
        return true;
    }
    return false;
}

bool lower_transfer_call(struct lowering *to, const struct builtin_call *call, struct lanes *result)
{
    const char *name = call->name;
    if (starts_with(name, "vload") || starts_with(name, "vstore"))
        return lower_vector_access(to, call, result);
    if (starts_with(name, STORE_ON_FAILURE)) {
        struct pointer into = pointer_operand(to, call->instruction, 0);
        struct lanes found = lower_operand(to, call->instruction, 1);
        into.flags = IR_ON_FAILURE;
        emit_write(to, into, LLVMTypeOf(LLVMGetOperand(call->instruction, 1)), EVERY_LANE, &found);
        return true;
    }
    if (starts_with(name, "llvm.mem")) {
        lower_block_write(to, call, !starts_with(name, "llvm.memset"));
        return true;
    }
    return lower_second_result(to, call, result);
}

static void emit_unknown_access(struct lowering *to, struct pointer pointer, unsigned uses,
                                uint32_t data)
{
    EMIT(to, access_op(pointer, uses, IR_ANYWHERE), pointer.address, emit_size(to, 1), data);
}

void lower_unknown_accesses(struct lowering *to, const struct builtin_call *call)
{
    bool is_pipe = strstr(call->name, "_pipe");
    bool is_builtin = is_pipe || *call->parameters;
    uint32_t data = IR_NONE;
    for (unsigned i = 0; i < call->count; i++) {
        if (!type_is_pointer(LLVMTypeOf(LLVMGetOperand(call->instruction, i))))
            continue;
        struct pointer pointer = pointer_operand(to, call->instruction, i);
        unsigned uses = KERNEL_READS | KERNEL_WRITES;
        if (is_pipe && i == 0)
            uses = KERNEL_READS_ATOMICALLY | KERNEL_WRITES_ATOMICALLY;
        else if (strstr(call->name, "block_read") || strstr(call->name, "write_pipe") ||
                 pointer.space == IR_IN_CONSTANT)
            uses = KERNEL_READS;
        if (data == IR_NONE)
            data = emit_op(to, OP(.code = IR_OPAQUE, .traits = IR_VARYING | IR_LOADED), NULL, 0);
        emit_unknown_access(to, pointer, uses, data);
        /* The callee may follow pointers that it finds there, as an enqueued block does. */
        if (!is_builtin) {
            uint32_t found = EMIT(to, OP(.code = IR_LOAD, .space = pointer.space), pointer.address);
            emit_unknown_access(to, (struct pointer){.address = found, .space = IR_IN_ANY},
                                KERNEL_READS | KERNEL_WRITES, data);
        }
    }
}
