/* Calls: work-item queries, barriers and collective functions, and whatever is unknown. */
#include "kernel/lower/builtins.h"
#include "kernel/lower/instructions.h"

#include <string.h>

static uint32_t emit_query(struct lowering *to, enum ir_code code, uint32_t dimension)
{
    return EMIT(to, OP(.code = (uint8_t)code, .width = (uint8_t)to->ir.header.pointer_width),
                emit_constant(to, 32, dimension));
}

static uint32_t emit_linear_id(struct lowering *to, bool is_global)
{
    uint32_t sum = emit_constant(to, to->ir.header.pointer_width, 0);
    for (uint32_t d = 3; d-- > 0;) {
        uint32_t id = emit_query(to, is_global ? IR_GLOBAL_ID : IR_LOCAL_ID, d);
        if (is_global)
            id = emit_binary(to, IR_SUBTRACT, false, id, emit_query(to, IR_GLOBAL_OFFSET, d));
        sum = emit_binary(to, IR_MULTIPLY, false, sum,
                          emit_query(to, is_global ? IR_GLOBAL_SIZE : IR_LOCAL_SIZE, d));
        sum = emit_binary(to, IR_ADD, false, sum, id);
    }
    return sum;
}

static bool lower_query(struct lowering *to, const struct builtin_call *call, struct lanes *result)
{
    static const char *const names[] = {
        [IR_GLOBAL_ID] = "get_global_id",      [IR_LOCAL_ID] = "get_local_id",
        [IR_GROUP_ID] = "get_group_id",        [IR_GLOBAL_SIZE] = "get_global_size",
        [IR_LOCAL_SIZE] = "get_local_size",    [IR_ENQUEUED_LOCAL_SIZE] = "get_enqueued_local_size",
        [IR_GROUP_COUNT] = "get_num_groups",   [IR_GLOBAL_OFFSET] = "get_global_offset",
        [IR_WORK_DIMENSIONS] = "get_work_dim",
    };
    for (unsigned code = IR_GLOBAL_ID; code < COUNT_OF(names); code++) {
        if (strcmp(call->name, names[code]) != 0)
            continue;
        uint32_t dimension =
            call->count ? lower_operand(to, call->instruction, 0).ops[0] : emit_constant(to, 32, 0);
        *result = one_lane(EMIT(
            to, OP(.code = (uint8_t)code, .width = type_width(to, LLVMTypeOf(call->instruction))),
            dimension));
        return true;
    }
    bool is_global = !strcmp(call->name, "get_global_linear_id");
    if (!is_global && strcmp(call->name, "get_local_linear_id") != 0)
        return false;
    *result = one_lane(emit_linear_id(to, is_global));
    return true;
}

static bool is_one_of(const char *name, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (starts_with(name, *prefixes))
            return true;
    return false;
}

/* A group function orders all memory, and a barrier what its first argument names. */
static bool lower_collective(struct lowering *to, const struct builtin_call *call,
                             struct lanes *result)
{
    static const char *const collectives[] = {"barrier", "work_group_", NULL};
    if (!*call->parameters || !is_one_of(call->name, collectives))
        return false;
    uint32_t operands[4] = {strstr(call->name, "barrier")
                                ? lower_operand(to, call->instruction, 0).ops[0]
                                : emit_constant(to, 32, IR_FENCES_ALL)};
    unsigned count = 1;
    for (; strstr(call->name, "broadcast") && count < call->count && count < COUNT_OF(operands);
         count++)
        operands[count] = lower_operand(to, call->instruction, count).ops[0];
    emit_barrier(to, call->name, 0, operands, count);
    struct ir_op op = strstr(call->name, "_scan_") ? OP(.code = IR_OPAQUE, .traits = IR_VARYING)
                                                   : OP(.code = IR_COLLECTIVE);
    *result = lower_opaque(to, call->instruction, call->count, op);
    return true;
}

static bool is_inexact(const struct builtin_call *call)
{
    static const char *const exact[] = {"floor",    "ceil",   "trunc",     "round",   "rint",
                                        "fabs",     "fmin",   "fmax",      "fmod",    "min",
                                        "max",      "clamp",  "step",      "sign",    "copysign",
                                        "convert_", "select", "bitselect", "shuffle", NULL};
    return type_is_float(LLVMTypeOf(call->instruction)) && !is_one_of(call->name, exact);
}

static struct lanes lower_other(struct lowering *to, const struct builtin_call *call)
{
    static const char *const inert[] = {"llvm.",
                                        "printf",
                                        "prefetch",
                                        "get_fence",
                                        "__to_",
                                        "__translate_sampler_initializer",
                                        "get_num_sub",
                                        "get_max_sub",
                                        "get_sub_group_",
                                        "get_enqueued_num_sub",
                                        "__assert",
                                        KEEP_IN_MEMORY,
                                        NULL};
    const char *name = call->name;
    bool is_inert = is_one_of(name, inert), is_foreign = !is_inert && !*call->parameters;
    bool is_sub_group = strstr(name, "sub_group_") && !starts_with(name, "get_");
    if (is_foreign || is_sub_group)
        emit_barrier(to, name, IR_MAY_ORDER, (uint32_t[]){emit_constant(to, 32, IR_FENCES_ALL)}, 1);
    if (is_foreign)
        to->ir.header.releases = to->ir.header.acquires = KERNEL_SCOPE_ALL_DEVICES;
    if (!is_inert)
        lower_unknown_accesses(to, call);
    struct ir_op op = {.code = IR_OPAQUE};
    if (is_foreign || is_sub_group || strstr(name, "clock"))
        op = OP(.code = IR_OPAQUE, .traits = IR_VARYING, .flags = IR_IMPURE);
    if (starts_with(name, "get_sub_group_"))
        op.traits = IR_VARYING;
    op.traits |= is_inexact(call) ? IR_INEXACT : 0;
    for (unsigned i = 0; !is_inert && i < call->count; i++)
        if (type_is_pointer(LLVMTypeOf(LLVMGetOperand(call->instruction, i)))) {
            op.traits |= IR_LOADED;
            op.flags |= IR_IMPURE;
        }
    return lower_opaque(to, call->instruction, call->count, op);
}

struct lanes lower_call(struct lowering *to, LLVMValueRef instruction)
{
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    size_t size = 0;
    const char *symbol = LLVMIsAFunction(callee) ? LLVMGetValueName2(callee, &size) : "";
    if (LLVMIsAFunction(callee) && !LLVMIsDeclaration(callee))
        lower_fail("its function %s is recursive", symbol);
    if (starts_with(symbol, "_Z")) {
        char *end;
        size_t length = strtoul(symbol + 2, &end, 10);
        if (length && length <= strlen(end)) {
            symbol = end;
            size = length;
        }
    }
    char *name = alloc_format("%.*s", (int)size, symbol);
    struct builtin_call call = {instruction, name, symbol + size,
                                LLVMGetNumArgOperands(instruction)};
    struct lanes result = {0};
    if (!lower_query(to, &call, &result) && !lower_collective(to, &call, &result) &&
        !lower_image_call(to, &call, &result) && !lower_atomic_call(to, &call, &result) &&
        !lower_copy_call(to, &call, &result) && !lower_transfer_call(to, &call, &result) &&
        !lower_arithmetic_call(to, &call, &result))
        result = lower_other(to, &call);
    free(name);
    return result;
}
