/* Asynchronous copies, and waits for their events. */
#include "kernel/lower/builtins.h"
#include "kernel/lower/memory.h"

#include <ctype.h>
#include <string.h>

enum { MAX_EVENTS = 16 };

/* Of the type that a mangled pointer, such as PU3AS3Dv4_f, points to; 0 if it is not a number. */
static uint64_t pointee_size(const char *mangled)
{
    const char *at = strstr(mangled, "AS");
    if (!at || !isdigit((unsigned char)at[2]))
        return 0;
    at += 3 + strspn(at + 3, "KV");
    uint64_t count = 1;
    if (starts_with(at, "Dv")) {
        char *end;
        count = strtoul(at + 2, &end, 10);
        at = end + (*end == '_');
    }
    static const char *const codes_by_size[] = {"cah", "stD", "ijf", "lmd"};
    for (unsigned shift = 0; *at && shift < COUNT_OF(codes_by_size); shift++)
        if (strchr(codes_by_size[shift], *at))
            return (count == 3 ? 4 : count) << shift;
    return 0;
}

/* (destination, source, count, event), with a stride in global memory before the event. */
static bool lower_copy(struct lowering *to, const struct builtin_call *call, bool is_strided,
                       struct lanes *result)
{
    uint64_t size = pointee_size(call->parameters);
    if (!size || call->count != 4U + is_strided)
        return false;
    struct pointer ends[] = {pointer_operand(to, call->instruction, 0),
                             pointer_operand(to, call->instruction, 1)};
    uint32_t count = lower_operand(to, call->instruction, 2).ops[0];
    uint32_t step = is_strided ? lower_operand(to, call->instruction, 3).ops[0] : emit_size(to, 1);
    uint32_t operands[] = {emit_constant(to, 32, 0), ends[0].address, ends[1].address, count, step};
    emit_barrier(to, call->name, IR_UNORDERING, operands, COUNT_OF(operands));
    uint32_t joined = lower_operand(to, call->instruction, call->count - 1).ops[0];
    uint32_t event =
        EMIT(to, OP(.code = IR_COPY_EVENT, .width = (uint8_t)width_of(to, joined)), joined);
    for (int side = 0; side < 2; side++) {
        uint32_t stride = ends[side].space == IR_IN_LOCAL
                              ? emit_size(to, size)
                              : emit_with(to, IR_MULTIPLY, false, step, size);
        EMIT(to, access_op(ends[side], side ? KERNEL_READS : KERNEL_WRITES, IR_PER_GROUP),
             ends[side].address, emit_size(to, size), event, count, stride);
    }
    *result = one_lane(event);
    return true;
}

/* (count, events) */
static void lower_wait(struct lowering *to, const struct builtin_call *call)
{
    struct pointer list = pointer_operand(to, call->instruction, 1);
    LLVMValueRef number = LLVMGetOperand(call->instruction, 0);
    uint64_t count = LLVMIsAConstantInt(number) ? LLVMConstIntGetZExtValue(number) : 0;
    uint32_t operands[1 + MAX_EVENTS] = {emit_constant(to, 32, IR_FENCES_ALL)};
    struct lanes events = {0};
    if (count && count <= MAX_EVENTS)
        events = emit_read(to, list, LLVMVectorType(LLVMIntPtrType(to->layout), (unsigned)count),
                           EVERY_LANE, IR_PLAIN);
    memcpy(operands + 1, events.ops, events.count * sizeof *operands);
    emit_barrier(to, call->name, IR_ENDS_COPIES, operands, 1 + events.count);
}

bool lower_copy_call(struct lowering *to, const struct builtin_call *call, struct lanes *result)
{
    if (!strcmp(call->name, "wait_group_events")) {
        lower_wait(to, call);
        return true;
    }
    bool is_strided = !strcmp(call->name, "async_work_group_strided_copy");
    return (is_strided || !strcmp(call->name, "async_work_group_copy")) &&
           lower_copy(to, call, is_strided, result);
}
