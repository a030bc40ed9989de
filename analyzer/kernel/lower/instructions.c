/* LLVM's instructions, a lane at a time. */
#include "kernel/lower/instructions.h"

#include "kernel/lower/stages.h"

static struct lanes lower_anything(struct lowering *to, LLVMValueRef user)
{
    return lower_opaque(to, user, (unsigned)LLVMGetNumOperands(user), OP(.code = IR_OPAQUE));
}

static uint32_t compare_integers(struct lowering *to, LLVMIntPredicate test, uint32_t a, uint32_t b)
{
    bool swaps =
        test == LLVMIntUGT || test == LLVMIntULE || test == LLVMIntSGT || test == LLVMIntSLE;
    bool negates = test == LLVMIntNE || test == LLVMIntUGE || test == LLVMIntULE ||
                   test == LLVMIntSGE || test == LLVMIntSLE;
    uint32_t result = emit_binary(to, test <= LLVMIntNE ? IR_EQUAL : IR_LESS, test >= LLVMIntSGT,
                                  swaps ? b : a, swaps ? a : b);
    return negates ? emit_with(to, IR_XOR, false, result, 1) : result;
}

static uint32_t negate_float(struct lowering *to, uint32_t a)
{
    return emit_binary(to, IR_FLOAT_MULTIPLY, false, a,
                       emit_unary(to, IR_TO_FLOAT, true, width_of(to, a), emit_constant(to, 1, 1)));
}

static const struct simple_operation {
    LLVMOpcode opcode;
    enum ir_code code;
    bool is_signed;
} simple_operations[] = {
    {LLVMAdd, IR_ADD, false},
    {LLVMSub, IR_SUBTRACT, false},
    {LLVMMul, IR_MULTIPLY, false},
    {LLVMUDiv, IR_DIVIDE, false},
    {LLVMSDiv, IR_DIVIDE, true},
    {LLVMURem, IR_REMAINDER, false},
    {LLVMSRem, IR_REMAINDER, true},
    {LLVMShl, IR_SHIFT_LEFT, false},
    {LLVMLShr, IR_SHIFT_RIGHT, false},
    {LLVMAShr, IR_SHIFT_RIGHT, true},
    {LLVMAnd, IR_AND, false},
    {LLVMOr, IR_OR, false},
    {LLVMXor, IR_XOR, false},
    {LLVMFAdd, IR_FLOAT_ADD, false},
    {LLVMFMul, IR_FLOAT_MULTIPLY, false},
    {LLVMFPExt, IR_FLOAT_RESIZE, false},
    {LLVMFPTrunc, IR_FLOAT_RESIZE, false},
    {LLVMUIToFP, IR_TO_FLOAT, false},
    {LLVMSIToFP, IR_TO_FLOAT, true},
    {LLVMFPToUI, IR_FROM_FLOAT, false},
    {LLVMFPToSI, IR_FROM_FLOAT, true},
};

static uint32_t lower_lane(struct lowering *to, LLVMValueRef user, LLVMOpcode opcode,
                           const uint32_t *in, unsigned count)
{
    uint8_t width = type_width(to, LLVMTypeOf(user));
    switch (opcode) {
    case LLVMICmp:
        return compare_integers(to, LLVMGetICmpPredicate(user), in[0], in[1]);
    case LLVMFCmp: /* LLVM numbers the predicates by their outcomes too */
        return emit_op(
            to, OP(.code = IR_FLOAT_COMPARE, .width = 1, .number = LLVMGetFCmpPredicate(user)), in,
            2);
    case LLVMSelect:
        return emit_select(to, in[0], in[1], in[2]);
    case LLVMFNeg:
        return negate_float(to, in[0]);
    case LLVMFSub:
        return emit_binary(to, IR_FLOAT_ADD, false, in[0], negate_float(to, in[1]));
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return emit_resize(to, opcode == LLVMSExt, width, in[0]);
    default:
        break;
    }
    for (size_t i = 0; i < COUNT_OF(simple_operations); i++) {
        struct simple_operation simple = simple_operations[i];
        if (simple.opcode == opcode)
            return count == 2 ? emit_binary(to, simple.code, simple.is_signed, in[0], in[1])
                              : emit_unary(to, simple.code, simple.is_signed, width, in[0]);
    }
    return emit_op(to, OP(.code = IR_OPAQUE, .width = width), in, count);
}

static struct lanes lower_each_lane(struct lowering *to, LLVMValueRef user, LLVMOpcode opcode)
{
    unsigned count = (unsigned)LLVMGetNumOperands(user);
    if (count > 3)
        return lower_anything(to, user);
    struct lanes operands[3] = {{0}}, result = {.count = type_lanes(LLVMTypeOf(user))};
    for (unsigned i = 0; i < count; i++)
        operands[i] = lower_operand(to, user, i);
    for (uint32_t lane = 0; lane < result.count; lane++) {
        uint32_t in[3];
        for (unsigned i = 0; i < 3; i++)
            in[i] = lane_at(&operands[i], lane);
        result.ops[lane] = lower_lane(to, user, opcode, in, count);
    }
    return result;
}

static struct lanes lower_bit_cast(struct lowering *to, LLVMValueRef user)
{
    struct lanes in = lower_operand(to, user, 0), out = {.count = type_lanes(LLVMTypeOf(user))};
    unsigned from = width_of(to, in.ops[0]), width = type_width(to, LLVMTypeOf(user));
    if (in.count == out.count)
        return in;
    if (!from || !width || (from % width && width % from))
        return lower_anything(to, user);
    for (uint32_t lane = 0; lane < out.count; lane++) {
        unsigned bit = lane * width;
        uint32_t low = emit_with(to, IR_SHIFT_RIGHT, false, in.ops[bit / from], bit % from);
        out.ops[lane] = emit_resize(to, false, width, low);
        for (unsigned shift = from; shift < width; shift += from) {
            uint32_t part = emit_resize(to, false, width, in.ops[(bit + shift) / from]);
            out.ops[lane] = emit_binary(to, IR_ADD, false, out.ops[lane],
                                        emit_with(to, IR_SHIFT_LEFT, false, part, shift));
        }
    }
    return out;
}

static struct lanes lower_element_address(struct lowering *to, LLVMValueRef user)
{
    if (!type_is_pointer(LLVMTypeOf(user)))
        return lower_anything(to, user);
    uint32_t address = lower_operand(to, user, 0).ops[0];
    LLVMTypeRef type = LLVMGetGEPSourceElementType(user);
    uint64_t fixed = 0;
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(user); i++) {
        LLVMValueRef index = LLVMGetOperand(user, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            fixed += LLVMOffsetOfElement(to->layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        uint64_t size = LLVMABISizeOfType(to->layout, type);
        if (LLVMIsAConstantInt(index)) {
            fixed += size * (uint64_t)LLVMConstIntGetSExtValue(index);
            continue;
        }
        uint32_t steps =
            emit_resize(to, true, to->ir.header.pointer_width, lower_value(to, index).ops[0]);
        address = emit_binary(to, IR_OFFSET, false, address,
                              emit_with(to, IR_MULTIPLY, false, steps, size));
    }
    return one_lane(fixed ? emit_with(to, IR_OFFSET, false, address, fixed) : address);
}

static struct lanes lower_extraction(struct lowering *to, LLVMValueRef user)
{
    struct lanes vector = lower_operand(to, user, 0);
    LLVMValueRef index = LLVMGetOperand(user, 1);
    if (LLVMIsAConstantInt(index))
        return one_lane(lane_at(&vector, (uint32_t)LLVMConstIntGetZExtValue(index)));
    uint32_t chosen = vector.ops[0], position = lower_value(to, index).ops[0];
    for (uint32_t lane = 1; lane < vector.count; lane++)
        chosen = emit_select(to, emit_with(to, IR_EQUAL, false, position, lane), vector.ops[lane],
                             chosen);
    return one_lane(chosen);
}

static struct lanes lower_insertion(struct lowering *to, LLVMValueRef user)
{
    struct lanes vector = lower_operand(to, user, 0);
    uint32_t element = lower_operand(to, user, 1).ops[0];
    LLVMValueRef index = LLVMGetOperand(user, 2);
    for (uint32_t lane = 0; lane < vector.count; lane++) {
        if (!LLVMIsAConstantInt(index)) {
            uint32_t is_here = emit_with(to, IR_EQUAL, false, lower_value(to, index).ops[0], lane);
            vector.ops[lane] = emit_select(to, is_here, element, vector.ops[lane]);
        } else if (LLVMConstIntGetZExtValue(index) == lane) {
            vector.ops[lane] = element;
        }
    }
    return vector;
}

static struct lanes lower_shuffle(struct lowering *to, LLVMValueRef user)
{
    struct lanes a = lower_operand(to, user, 0), b = lower_operand(to, user, 1);
    struct lanes result = {.count = type_lanes(LLVMTypeOf(user))};
    for (uint32_t lane = 0; lane < result.count; lane++) {
        int from = LLVMGetMaskValue(user, lane);
        if (from < 0)
            result.ops[lane] = lower_value(to, LLVMGetUndef(type_element(LLVMTypeOf(user)))).ops[0];
        else
            result.ops[lane] =
                (uint32_t)from < a.count ? a.ops[from] : b.ops[(uint32_t)from - a.count];
    }
    return result;
}

/* Of aggregates, only the pair that cmpxchg gives has a lane per member. */
static struct lanes lower_member(struct lowering *to, LLVMValueRef user)
{
    struct lanes pair = lower_operand(to, user, 0);
    return pair.count == 2 ? one_lane(lane_at(&pair, LLVMGetIndices(user)[0]))
                           : lower_anything(to, user);
}

static struct lanes lower_phi(struct lowering *to, LLVMValueRef phi)
{
    struct lanes lanes = {.count = type_lanes(LLVMTypeOf(phi))};
    for (uint32_t lane = 0; lane < lanes.count; lane++)
        lanes.ops[lane] =
            emit_op(to, OP(.code = IR_PHI, .width = type_width(to, LLVMTypeOf(phi))), NULL, 0);
    return lanes;
}

static struct lanes lower_operation(struct lowering *to, LLVMValueRef user, LLVMOpcode opcode)
{
    switch (opcode) {
    case LLVMPHI:
        return lower_phi(to, user);
    case LLVMAlloca:
        return one_lane(lower_object(to, IR_PRIVATE, user));
    case LLVMCall:
        return lower_call(to, user);
    case LLVMLoad:
        return lower_load(to, user);
    case LLVMStore:
        lower_store(to, user);
        return (struct lanes){0};
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return lower_atomic_instruction(to, user);
    case LLVMFence:
        lower_fence_instruction(to, user);
        return (struct lanes){0};
    case LLVMFreeze:
        return LLVMIsPoison(LLVMGetOperand(user, 0))
                   ? lower_opaque(to, user, 0, OP(.code = IR_UNSET))
                   : lower_each_lane(to, user, opcode);
    case LLVMBitCast:
        return lower_bit_cast(to, user);
    case LLVMGetElementPtr:
        return lower_element_address(to, user);
    case LLVMExtractElement:
        return lower_extraction(to, user);
    case LLVMInsertElement:
        return lower_insertion(to, user);
    case LLVMShuffleVector:
        return LLVMIsAInstruction(user) ? lower_shuffle(to, user) : lower_anything(to, user);
    case LLVMExtractValue:
        return lower_member(to, user);
    default:
        return lower_each_lane(to, user, opcode);
    }
}

/* A constant expression is an instruction that lies in no block, so it goes to the first. */
static void lower_constant_expressions(struct lowering *to, LLVMValueRef user)
{
    uint32_t block = to->block;
    to->block = 0;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (!(LLVMIsAConstantExpr(operand) || LLVMIsAConstantVector(operand)) ||
            table_find(to->values, &operand, sizeof operand))
            continue;
        lower_constant_expressions(to, operand);
        if (LLVMIsAConstantExpr(operand))
            table_add(&to->values, &operand, sizeof operand,
                      lower_operation(to, operand, LLVMGetConstOpcode(operand)));
    }
    to->block = block;
}

static void lower_branch(struct lowering *to, LLVMValueRef branch)
{
    ARRAY(uint32_t) operands = {0};
    if (LLVMIsASwitchInst(branch)) {
        for (int i = 0; i < LLVMGetNumOperands(branch); i += 2)
            ARRAY_PUSH(&operands, lower_operand(to, branch, (unsigned)i).ops[0]);
    } else if (LLVMIsABranchInst(branch) && LLVMIsConditional(branch)) {
        ARRAY_PUSH(&operands, lower_value(to, LLVMGetCondition(branch)).ops[0]);
        ARRAY_PUSH(&operands, emit_constant(to, 1, 1));
    } else if (LLVMGetNumSuccessors(branch) > 1) {
        lower_fail("it has a computed goto");
    }
    to->ir.blocks.items[to->block].branch =
        emit_op(to, OP(.code = IR_BRANCH), operands.items, operands.count);
    ARRAY_FREE(&operands);
}

/* An instruction without a line keeps that of the one before. */
static void move_to_place_of(struct lowering *to, LLVMValueRef instruction)
{
    unsigned size = 0, line = LLVMGetDebugLocLine(instruction);
    const char *file = line ? LLVMGetDebugLocFilename(instruction, &size) : NULL;
    if (!file)
        return;
    uint32_t key[] = {emit_text(to, file, size), line};
    struct lanes *known = table_find(to->places, key, sizeof key);
    if (!known) {
        known = table_add(&to->places, key, sizeof key, one_lane((uint32_t)to->ir.places.count));
        ARRAY_PUSH(&to->ir.places, (struct ir_place){key[0], line});
    }
    to->place = known->ops[0];
}

static void connect_phi(struct lowering *to, LLVMValueRef phi, struct ir_list predecessors)
{
    lower_constant_expressions(to, phi);
    struct lanes lanes = lower_value(to, phi);
    uint32_t *operands = alloc_zeroed(predecessors.count, sizeof *operands);
    for (uint32_t lane = 0; lane < lanes.count; lane++) {
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            uint32_t from = block_number(to, LLVMGetIncomingBlock(phi, i));
            IR_FOREACH (predecessor, &to->ir, predecessors)
                if (predecessor == from)
                    operands[predecessor_at] =
                        lower_value(to, LLVMGetIncomingValue(phi, i)).ops[lane];
        }
        struct ir_list list = emit_list(&to->ir, operands, predecessors.count);
        to->ir.ops.items[lanes.ops[lane]].operands = list;
    }
    free(operands);
}

void lower_body(struct lowering *to)
{
    for (uint32_t block = 0; block < to->blocks.count; block++) {
        to->block = block;
        to->ir.blocks.items[block].first_op = block ? (uint32_t)to->ir.ops.count : 0;
        LLVMValueRef at = LLVMGetFirstInstruction(to->blocks.items[block]);
        for (; LLVMGetNextInstruction(at); at = LLVMGetNextInstruction(at)) {
            move_to_place_of(to, at);
            if (!LLVMIsAPHINode(at))
                lower_constant_expressions(to, at);
            table_add(&to->values, &at, sizeof at,
                      lower_operation(to, at, LLVMGetInstructionOpcode(at)));
        }
        move_to_place_of(to, at);
        lower_constant_expressions(to, at);
        lower_branch(to, at);
    }
    for (uint32_t block = 0; block < to->blocks.count; block++)
        for (LLVMValueRef at = LLVMGetFirstInstruction(to->blocks.items[block]); LLVMIsAPHINode(at);
             at = LLVMGetNextInstruction(at))
            connect_phi(to, at, to->ir.blocks.items[block].predecessors);
}
