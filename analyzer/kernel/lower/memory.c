/* Loads, stores, and the built-in functions that take pointers. */
#include "kernel/kernel.h"
#include "kernel/lower/lower.h"

#include <ctype.h>
#include <string.h>

enum { EVERY_LANE = (1 << MAX_LANES) - 1 };

struct pointer {
    uint32_t address;
    uint8_t space;
    uint16_t flags;
};

static struct pointer pointer_operand(struct lowering *to, LLVMValueRef user, unsigned index)
{
    uint32_t address = lower_operand(to, user, index).ops[0];
    return (struct pointer){address, (uint8_t)type_space(LLVMTypeOf(LLVMGetOperand(user, index))),
                            0};
}

static uint32_t emit_size(struct lowering *to, uint64_t size)
{
    return emit_constant(to, to->ir.header.pointer_width, size);
}

static struct ir_op access_op(struct pointer pointer, unsigned uses, unsigned flags)
{
    return OP(.code = IR_ACCESS, .uses = (uint8_t)uses, .space = pointer.space,
              .flags = (uint16_t)(pointer.flags | flags));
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

static struct lanes emit_read(struct lowering *to, struct pointer from, LLVMTypeRef type,
                              unsigned chosen, enum ir_atomic atomic)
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

static void emit_write(struct lowering *to, struct pointer into, LLVMTypeRef type, unsigned chosen,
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

/* clang assigns to some lanes of a vector by loading it, changing them and storing it. If `store`
 * is such a one, this gives the lanes and the load. */
static unsigned assigned_lanes(LLVMValueRef store, LLVMValueRef *load)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    *load = NULL;
    if (!LLVMIsAInsertElementInst(value) && !LLVMIsAShuffleVectorInst(value))
        return EVERY_LANE;
    LLVMValueRef old = LLVMGetOperand(value, 0);
    if (!LLVMIsALoadInst(old) || LLVMGetOperand(old, 0) != LLVMGetOperand(store, 1) ||
        LLVMTypeOf(old) != LLVMTypeOf(value) || LLVMGetNextUse(LLVMGetFirstUse(old)))
        return EVERY_LANE;
    for (LLVMValueRef at = LLVMGetNextInstruction(old); at != store;
         at = LLVMGetNextInstruction(at))
        if (!at || LLVMIsAStoreInst(at) || LLVMIsACallInst(at))
            return EVERY_LANE;
    unsigned lanes = 0;
    if (LLVMIsAShuffleVectorInst(value)) {
        for (unsigned lane = 0; lane < type_lanes(LLVMTypeOf(value)); lane++)
            lanes |= (unsigned)(LLVMGetMaskValue(value, lane) != (int)lane) << lane;
    } else if (LLVMIsAConstantInt(LLVMGetOperand(value, 2))) {
        lanes = 1U << LLVMConstIntGetZExtValue(LLVMGetOperand(value, 2)) % MAX_LANES;
    } else {
        return EVERY_LANE;
    }
    *load = old;
    return lanes;
}

static unsigned lanes_taken_by(LLVMValueRef user, LLVMValueRef load)
{
    unsigned lanes = 0, count = type_lanes(LLVMTypeOf(load));
    if (LLVMIsAExtractElementInst(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 1)))
        return 1U << LLVMConstIntGetZExtValue(LLVMGetOperand(user, 1)) % MAX_LANES;
    LLVMUseRef use = LLVMGetFirstUse(user);
    if (use && !LLVMGetNextUse(use) && LLVMIsAStoreInst(LLVMGetUser(use))) {
        LLVMValueRef reloaded;
        assigned_lanes(LLVMGetUser(use), &reloaded);
        if (reloaded == load)
            return 0;
    }
    if (!LLVMIsAShuffleVectorInst(user))
        return EVERY_LANE;
    for (unsigned lane = 0; lane < LLVMGetNumMaskElements(user); lane++) {
        int from = LLVMGetMaskValue(user, lane);
        if (from >= 0 && LLVMGetOperand(user, (unsigned)from / count) == load)
            lanes |= 1U << (unsigned)from % count;
    }
    return lanes;
}

static unsigned used_lanes(LLVMValueRef load)
{
    unsigned lanes = LLVMGetFirstUse(load) ? 0 : EVERY_LANE;
    for (LLVMUseRef use = LLVMGetFirstUse(load); use; use = LLVMGetNextUse(use))
        lanes |= lanes_taken_by(LLVMGetUser(use), load);
    return lanes;
}

/* The operands after the pointer are `count` values. */
static struct lanes emit_update(struct lowering *to, LLVMValueRef user, struct pointer pointer,
                                enum ir_atomic atomic, LLVMTypeRef type, unsigned count)
{
    uint32_t operands[3] = {pointer.address};
    for (unsigned i = 1; i <= count; i++)
        operands[i] = lower_operand(to, user, i).ops[0];
    struct ir_op op = access_op(pointer, KERNEL_READS_ATOMICALLY | KERNEL_WRITES_ATOMICALLY, 0);
    op.atomic = (uint8_t)atomic;
    EMIT(to, op, pointer.address, emit_size(to, LLVMStoreSizeOfType(to->layout, type)),
         count ? operands[count] : emit_size(to, 1));
    op.code = IR_LOAD;
    op.width = type_width(to, LLVMIsACallInst(user) ? LLVMTypeOf(user) : type);
    return one_lane(LLVMGetFirstUse(user) ? emit_op(to, op, operands, count + 1) : IR_NONE);
}

static void emit_atomic_store(struct lowering *to, struct pointer into, uint64_t size,
                              uint32_t value)
{
    struct ir_op op = access_op(into, KERNEL_WRITES_ATOMICALLY, 0);
    op.atomic = IR_ATOMIC_SET;
    EMIT(to, op, into.address, emit_size(to, size), value);
}

static struct lanes lower_atomic_instruction(struct lowering *to, LLVMValueRef instruction)
{
    struct pointer pointer = pointer_operand(to, instruction, 0);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 1));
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

struct lanes lower_memory_instruction(struct lowering *to, LLVMValueRef instruction)
{
    bool is_store = LLVMIsAStoreInst(instruction);
    if (!is_store && !LLVMIsALoadInst(instruction))
        return lower_atomic_instruction(to, instruction);
    struct pointer pointer = pointer_operand(to, instruction, is_store);
    pointer.flags = LLVMGetVolatile(instruction) ? IR_VOLATILE : 0;
    bool is_atomic = LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    if (!is_store)
        return emit_read(to, pointer, LLVMTypeOf(instruction), used_lanes(instruction),
                         is_atomic ? IR_ATOMIC_READ : IR_PLAIN);
    struct lanes data = lower_operand(to, instruction, 0);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    LLVMValueRef load;
    if (is_atomic) {
        emit_atomic_store(to, pointer, LLVMStoreSizeOfType(to->layout, type), data.ops[0]);
        return (struct lanes){0};
    }
    unsigned assigned = assigned_lanes(instruction, &load);
    emit_write(to, pointer, type, assigned, &data);
    emit_lane_accesses(to, access_op(pointer, KERNEL_WRITES, IR_ITEMIZED | IR_REWRITES),
                       pointer.address, type, ~assigned, &data);
    return (struct lanes){0};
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

static bool lower_atomic_store(struct lowering *to, const struct call *call, const char *name)
{
    struct pointer pointer = pointer_operand(to, call->instruction, 0);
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

static bool lower_atomic(struct lowering *to, const struct call *call, struct lanes *result)
{
    const char *name = strchr(call->name, '_') + 1;
    if (starts_with(name, "fetch_"))
        name += strlen("fetch_");
    for (size_t i = 0; i < COUNT_OF(atomic_functions); i++) {
        struct atomic_function function = atomic_functions[i];
        if (!starts_with(name, function.name) || call->count <= function.values ||
            type_lanes(LLVMTypeOf(call->instruction)) != 1)
            continue;
        struct pointer pointer = pointer_operand(to, call->instruction, 0);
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

/* vloadn(offset, p) and vstoren(data, offset, p), with their forms for halves. */
static bool lower_vector_access(struct lowering *to, const struct call *call, struct lanes *result)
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
    *result = emit_read(to, pointer, stored, EVERY_LANE, IR_PLAIN);
    for (uint32_t lane = 0; is_half && lane < count; lane++)
        result->ops[lane] = emit_unary(to, IR_OPAQUE, false, 32, result->ops[lane]);
    return true;
}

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
static bool lower_async_copy(struct lowering *to, const struct call *call, bool is_strided)
{
    uint64_t size = pointee_size(call->parameters);
    if (!size || call->count != 4U + is_strided)
        return false;
    lower_barrier(to, call, IR_UNORDERING);
    struct pointer ends[] = {pointer_operand(to, call->instruction, 0),
                             pointer_operand(to, call->instruction, 1)};
    uint32_t count = lower_operand(to, call->instruction, 2).ops[0];
    for (int side = 0; side < 2; side++) {
        uint32_t stride = emit_size(to, size);
        if (is_strided && ends[side].space != IR_IN_LOCAL)
            stride = emit_with(to, IR_MULTIPLY, false,
                               lower_operand(to, call->instruction, 3).ops[0], size);
        EMIT(to, access_op(ends[side], side ? KERNEL_READS : KERNEL_WRITES, IR_PER_GROUP),
             ends[side].address, emit_size(to, size), emit_constant(to, 0, 0), count, stride);
    }
    return true;
}

static void lower_block_write(struct lowering *to, const struct call *call, bool copies)
{
    struct pointer into = pointer_operand(to, call->instruction, 0);
    uint32_t data = lower_operand(to, call->instruction, 1).ops[0];
    uint32_t length = lower_operand(to, call->instruction, 2).ops[0];
    if (copies)
        EMIT(to, access_op(pointer_operand(to, call->instruction, 1), KERNEL_READS, 0), data,
             length);
    EMIT(to, access_op(into, KERNEL_WRITES, copies ? IR_COPIES : IR_FILLS), into.address, length,
         data);
}

/* Mathematical functions that give a second result through their last argument. */
static bool lower_second_result(struct lowering *to, const struct call *call, struct lanes *result)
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

bool lower_memory_call(struct lowering *to, const struct call *call, struct lanes *result)
{
    const char *name = call->name;
    if (starts_with(name, "atomic_") || starts_with(name, "atom_"))
        return lower_atomic(to, call, result);
    if (starts_with(name, "vload") || starts_with(name, "vstore"))
        return lower_vector_access(to, call, result);
    if (!strcmp(name, "async_work_group_copy") || !strcmp(name, "async_work_group_strided_copy")) {
        *result = lower_opaque(to, call->instruction, 0, OP(.code = IR_OPAQUE));
        return lower_async_copy(to, call, strstr(name, "strided"));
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

void lower_unknown_accesses(struct lowering *to, const struct call *call)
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
            emit_unknown_access(to, (struct pointer){found, IR_IN_ANY, 0},
                                KERNEL_READS | KERNEL_WRITES, data);
        }
    }
}
