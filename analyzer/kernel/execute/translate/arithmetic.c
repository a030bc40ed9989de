#include "kernel/execute/translate/arithmetic.h"

#include "base/invariant.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/types.h"

LLVMValueRef jit_real_binary(struct jit *jit, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef left = jit_open_real(jit, a);
    return jit_close_real(jit, jit_binary(jit, opcode, left, jit_open_real(jit, b)), LLVMTypeOf(a));
}

LLVMValueRef jit_real_compare(struct jit *jit, LLVMRealPredicate predicate, LLVMValueRef a,
                              LLVMValueRef b)
{
    LLVMValueRef left = jit_open_real(jit, a);
    return LLVMBuildFCmp(jit->builder, predicate, left, jit_open_real(jit, b), "");
}

LLVMValueRef jit_convert(struct jit *jit, LLVMValueRef lane, struct run_number from,
                         struct run_number to, LLVMTypeRef lane_type)
{
    if (!from.is_real && !to.is_real)
        return jit_resize(jit, lane, to.bits, from.is_signed);
    if (!from.is_real) {
        LLVMTypeRef real = to.bits == 16 ? LLVMDoubleType() : lane_type;
        /* LLVM's fast instruction selection knows only the signed conversion. */
        lane = LLVMBuildCast(
            jit->builder, from.is_signed || from.bits < 64 ? LLVMSIToFP : LLVMUIToFP,
            from.bits < 64 ? jit_resize(jit, lane, 64, from.is_signed) : lane, real, "");
        return jit_close_real(jit, lane, lane_type);
    }
    LLVMValueRef real = jit_open_real(jit, lane);
    if (to.is_real)
        return jit_close_real(jit, real, lane_type);
    /* LLVM leaves a result out of range undefined, and it must be the same in every pass. */
    LLVMOpcode opcode = to.is_signed || to.bits < 64 ? LLVMFPToSI : LLVMFPToUI;
    LLVMValueRef least = LLVMConstReal(LLVMTypeOf(real), opcode == LLVMFPToSI ? -0x1p63 : 0);
    LLVMValueRef end = LLVMConstReal(LLVMTypeOf(real), opcode == LLVMFPToSI ? 0x1p63 : 0x1p64);
    LLVMValueRef fits = jit_real_compare(jit, LLVMRealOGE, real, least);
    fits = jit_binary(jit, LLVMAnd, fits, jit_real_compare(jit, LLVMRealOLT, real, end));
    LLVMValueRef whole = LLVMBuildCast(jit->builder, opcode, real, LLVMInt64Type(), "");
    return jit_resize(jit, jit_select(jit, fits, whole, jit_word(0)), to.bits, false);
}

/* OpenCL lets a division by zero, or one that overflows, give any value but not trap. */
static LLVMValueRef divide(struct jit *jit, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef traps = jit_compare(jit, LLVMIntEQ, b, jit_like(b, 0));
    if ((opcode == LLVMSDiv || opcode == LLVMSRem) &&
        !(LLVMIsAConstantInt(b) && LLVMConstIntGetSExtValue(b) != -1)) {
        LLVMValueRef least =
            jit_binary(jit, LLVMShl, jit_like(a, 1), jit_like(a, jit_width(LLVMTypeOf(a)) - 1));
        LLVMValueRef by_minus_one = jit_compare(jit, LLVMIntEQ, b, LLVMConstAllOnes(LLVMTypeOf(b)));
        traps = jit_binary(
            jit, LLVMOr, traps,
            jit_binary(jit, LLVMAnd, by_minus_one, jit_compare(jit, LLVMIntEQ, a, least)));
    }
    return jit_binary(jit, opcode, a, jit_select(jit, traps, jit_like(b, 1), b));
}

static LLVMValueRef binary_bits(struct jit *jit, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    switch (opcode) {
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
    case LLVMFRem:
        return jit_real_binary(jit, opcode, a, b);
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        return divide(jit, opcode, a, b);
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr: {
        unsigned bits = jit_width(LLVMTypeOf(a));
        return jit_binary(jit, opcode, a,
                          bits & (bits - 1) ? jit_binary(jit, LLVMURem, b, jit_like(b, bits))
                                            : jit_binary(jit, LLVMAnd, b, jit_like(b, bits - 1)));
    }
    default:
        return jit_binary(jit, opcode, a, b);
    }
}

/* What is left of a lane's taint after an `and` or a product with another, which may be zero. */
static LLVMValueRef unless_zeroed(struct jit *jit, struct jit_lane lane, struct jit_lane by)
{
    if (!lane.taint)
        return NULL;
    LLVMValueRef is_unset =
        jit_compare(jit, LLVMIntUGE, jit_taint_or_zero(by.taint), jit_taint(TAINT_FIRST_ORIGIN));
    return jit_select(jit, jit_binary(jit, LLVMOr, jit_is_set(jit, by.bits), is_unset), lane.taint,
                      jit_taint(0));
}

static bool is_truth_value(LLVMValueRef operand)
{
    if (LLVMIsAZExtInst(operand) || LLVMIsASExtInst(operand))
        operand = LLVMGetOperand(operand, 0);
    return LLVMIsACmpInst(operand);
}

/* What is left of an operand's taint after an `or`. One that was masked or shifted is taken to have
 * made room for the other, and a true comparison decides the result. */
static LLVMValueRef unless_replaced(struct jit *jit, LLVMValueRef source, unsigned side,
                                    struct jit_lane lane, struct jit_lane other)
{
    LLVMValueRef operand = LLVMGetOperand(source, side);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(operand);
    if (lane.taint && (opcode == LLVMAnd || opcode == LLVMShl))
        return jit_milder_taint(jit, lane.taint, other.taint);
    if (lane.taint && is_truth_value(LLVMGetOperand(source, !side)))
        return jit_select(jit, jit_is_set(jit, other.bits), jit_taint_or_zero(other.taint),
                          lane.taint);
    return lane.taint;
}

static struct jit_lane binary_lane(struct jit *jit, LLVMValueRef source, LLVMOpcode opcode,
                                   struct jit_lane a, struct jit_lane b)
{
    LLVMValueRef first = a.taint, second = b.taint;
    if (opcode == LLVMAnd || opcode == LLVMMul) {
        first = unless_zeroed(jit, a, b);
        second = unless_zeroed(jit, b, a);
    } else if (opcode == LLVMOr) {
        first = unless_replaced(jit, source, 0, a, b);
        second = unless_replaced(jit, source, 1, b, a);
    }
    LLVMValueRef taint = jit_derived_taint(jit, first, second);
    if (opcode == LLVMICmp)
        return (struct jit_lane){jit_compare(jit, LLVMGetICmpPredicate(source), a.bits, b.bits),
                                 taint};
    if (opcode == LLVMFCmp)
        return (struct jit_lane){
            jit_real_compare(jit, LLVMGetFCmpPredicate(source), a.bits, b.bits), taint};
    return (struct jit_lane){binary_bits(jit, opcode, a.bits, b.bits), taint};
}

static struct jit_lane cast_lane(struct jit *jit, LLVMValueRef source, LLVMOpcode opcode,
                                 struct jit_lane lane)
{
    LLVMTypeRef type = LLVMTypeOf(source);
    struct run_number from = jit_number(jit, LLVMTypeOf(LLVMGetOperand(source, 0)),
                                        opcode == LLVMSExt || opcode == LLVMSIToFP);
    struct run_number to = jit_number(jit, type, opcode == LLVMFPToSI);
    return (struct jit_lane){jit_convert(jit, lane.bits, from, to, jit_lane_type(jit, type)),
                             from.is_real || to.is_real ? jit_derived_taint(jit, lane.taint, NULL)
                                                        : lane.taint};
}

/* A lane that is made of several is as sound as the soundest. */
static struct jit_lane reinterpret_lane(struct jit *jit, struct jit_value from, unsigned index,
                                        LLVMTypeRef type)
{
    unsigned width = jit_width(type), from_width = jit_width(LLVMTypeOf(from.lanes->bits));
    unsigned first = index * width / from_width, last = ((index + 1) * width - 1) / from_width;
    struct jit_lane result = {NULL, from.lanes[first].taint};
    for (unsigned i = first; i <= last; i++) {
        LLVMValueRef part = jit_bits(jit, from.lanes[i].bits);
        if (i * from_width < index * width)
            part = jit_binary(jit, LLVMLShr, part, jit_like(part, index * width - i * from_width));
        part = jit_resize(jit, part, width, false);
        if (i > first) {
            part = jit_binary(jit, LLVMShl, part, jit_like(part, i * from_width - index * width));
            part = jit_binary(jit, LLVMOr, result.bits, part);
            result.taint = jit_milder_taint(jit, result.taint, from.lanes[i].taint);
        }
        result.bits = part;
    }
    result.bits = jit_from_bits(jit, result.bits, type);
    return result;
}

static struct jit_lane offset_pointer(struct jit *jit, LLVMValueRef source,
                                      const struct jit_value *operands)
{
    struct jit_lane pointer = *operands[0].lanes;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(source);
    for (int i = 1; i < LLVMGetNumOperands(source); i++) {
        struct jit_lane index = *operands[i].lanes;
        LLVMValueRef bytes = jit_resize(jit, index.bits, 64, true);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned member = (unsigned)LLVMConstIntGetZExtValue(index.bits);
            bytes = jit_word(jit_member_offset(jit, type, member));
            type = jit_member_type(type, member);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            if (jit_size_of(jit, type) != 1)
                bytes = jit_binary(jit, LLVMMul, bytes, jit_word(jit_size_of(jit, type)));
        }
        if (bytes != jit_word(0))
            pointer.bits = jit_binary(jit, LLVMAdd, pointer.bits, bytes);
        pointer.taint = jit_worse_taint(jit, pointer.taint, index.taint);
    }
    return pointer;
}

struct jit_lane jit_pick_lane(struct jit *jit, struct jit_value vector, struct jit_lane index)
{
    if (LLVMIsAConstantInt(index.bits) && !index.taint)
        return vector.lanes[LLVMConstIntGetZExtValue(index.bits) % vector.count];
    LLVMValueRef wanted = jit_binary(jit, LLVMURem, index.bits, jit_like(index.bits, vector.count));
    struct jit_lane lane = *vector.lanes;
    for (unsigned i = 1; i < vector.count; i++) {
        struct jit_lane is_wanted = {jit_compare(jit, LLVMIntEQ, wanted, jit_like(wanted, i)),
                                     NULL};
        lane = jit_choose_lane(jit, is_wanted, vector.lanes[i], lane);
    }
    lane.taint = jit_worse_taint(jit, lane.taint, jit_derived_taint(jit, index.taint, NULL));
    return lane;
}

static struct jit_lane insert_lane(struct jit *jit, const struct jit_value *operands, unsigned i)
{
    struct jit_lane index = *operands[2].lanes;
    index.bits = jit_compare(jit, LLVMIntEQ, index.bits, jit_like(index.bits, i));
    if (LLVMIsAConstantInt(index.bits) && !index.taint)
        return LLVMConstIntGetZExtValue(index.bits) ? *operands[1].lanes : operands[0].lanes[i];
    return jit_choose_lane(jit, index, *operands[1].lanes, operands[0].lanes[i]);
}

static struct jit_lane shuffle_lane(struct jit *jit, LLVMValueRef source,
                                    const struct jit_value *operands, unsigned i)
{
    if (!LLVMIsAInstruction(source))
        jit_fail(jit, "it has a constant that LLVM could not work out");
    int from = LLVMGetMaskValue(source, i);
    if (from < 0)
        return (struct jit_lane){LLVMConstNull(LLVMTypeOf(operands->lanes->bits)), NULL};
    INVARIANT(operands->count > 0);
    return operands[(unsigned)from / operands->count].lanes[(unsigned)from % operands->count];
}

/* The first lane of the member that an extractvalue or insertvalue names. */
static unsigned member_lane(struct jit *jit, LLVMValueRef source)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(source, 0));
    unsigned lane = 0;
    for (unsigned depth = 0; depth < LLVMGetNumIndices(source); depth++) {
        unsigned member = LLVMGetIndices(source)[depth];
        for (unsigned i = 0; i < member; i++)
            lane += jit_lane_count(jit, jit_member_type(type, i));
        type = jit_member_type(type, member);
    }
    return lane;
}

static struct jit_lane compute_lane(struct jit *jit, LLVMValueRef source, LLVMOpcode opcode,
                                    const struct jit_value *operands, unsigned i)
{
    struct jit_lane lane = operands->lanes[i < operands->count ? i : 0];
    switch (opcode) {
    case LLVMFreeze:
        return lane;
    case LLVMFNeg: {
        LLVMValueRef bits = jit_bits(jit, lane.bits);
        bits = jit_binary(jit, LLVMXor, bits,
                          jit_like(bits, UINT64_C(1) << (jit_width(LLVMTypeOf(bits)) - 1)));
        return (struct jit_lane){jit_from_bits(jit, bits, LLVMTypeOf(lane.bits)),
                                 jit_derived_taint(jit, lane.taint, NULL)};
    }
    case LLVMSelect:
        return jit_choose_lane(jit, lane, operands[1].lanes[i], operands[2].lanes[i]);
    case LLVMBitCast:
        return reinterpret_lane(jit, *operands, i, jit_lane_type(jit, LLVMTypeOf(source)));
    case LLVMGetElementPtr:
        return offset_pointer(jit, source, operands);
    case LLVMExtractElement:
        return jit_pick_lane(jit, *operands, *operands[1].lanes);
    case LLVMInsertElement:
        return insert_lane(jit, operands, i);
    case LLVMShuffleVector:
        return shuffle_lane(jit, source, operands, i);
    case LLVMExtractValue:
        return operands->lanes[member_lane(jit, source) + i];
    case LLVMInsertValue: {
        unsigned within = i - member_lane(jit, source);
        return within < operands[1].count ? operands[1].lanes[within] : lane;
    }
    default:
        return LLVMGetNumOperands(source) == 1
                   ? cast_lane(jit, source, opcode, lane)
                   : binary_lane(jit, source, opcode, lane, operands[1].lanes[i]);
    }
}

static bool only_computes(LLVMOpcode opcode)
{
    return (opcode >= LLVMAdd && opcode <= LLVMXor) ||
           (opcode >= LLVMGetElementPtr && opcode <= LLVMFCmp) ||
           (opcode >= LLVMExtractElement && opcode <= LLVMInsertValue) || opcode == LLVMFNeg ||
           opcode == LLVMSelect || opcode == LLVMFreeze || opcode == LLVMAddrSpaceCast;
}

struct jit_value jit_compute(struct jit *jit, LLVMValueRef source, LLVMOpcode opcode,
                             const struct jit_value *operands)
{
    if (!only_computes(opcode))
        return (struct jit_value){0};
    struct jit_value result = jit_new_value(jit, jit_lane_count(jit, LLVMTypeOf(source)));
    if (opcode == LLVMGetElementPtr && result.count > 1)
        jit_fail(jit, "it has a vector of pointers");
    for (unsigned i = 0; i < result.count; i++)
        result.lanes[i] = compute_lane(jit, source, opcode, operands, i);
    return result;
}
