/* Functions of integers, and LLVM's own. */
#include "kernel/execute/calls/call.h"
#include "kernel/execute/translate/emit.h"

#define FUNCTION(name) static LLVMValueRef name(struct jit *jit, const struct jit_operands *x)

static LLVMValueRef is_less(struct jit *jit, const struct jit_operands *x, LLVMValueRef a,
                            LLVMValueRef b)
{
    return jit_compare(jit, x->number.is_signed ? LLVMIntSLT : LLVMIntULT, a, b);
}

static LLVMValueRef bound(struct jit *jit, const struct jit_operands *x, LLVMValueRef value,
                          LLVMValueRef least, LLVMValueRef most)
{
    value = jit_select(jit, is_less(jit, x, value, least), least, value);
    return jit_select(jit, is_less(jit, x, most, value), most, value);
}

/* Twice as wide, which holds any sum or product. */
static LLVMValueRef widen(struct jit *jit, const struct jit_operands *x, LLVMValueRef value)
{
    return jit_resize(jit, value, 2U * x->number.bits, x->number.is_signed);
}

static LLVMValueRef wide(struct jit *jit, const struct jit_operands *x, LLVMOpcode opcode)
{
    LLVMValueRef a = widen(jit, x, x->a);
    return jit_binary(jit, opcode, a, widen(jit, x, x->b));
}

static LLVMValueRef shifted_down(struct jit *jit, const struct jit_operands *x, LLVMValueRef value,
                                 unsigned bits)
{
    return jit_from_bits(jit, jit_binary(jit, LLVMLShr, value, jit_like(value, bits)), x->result);
}

FUNCTION(minimum)
{
    return jit_select(jit, is_less(jit, x, x->a, x->b), x->a, x->b);
}

FUNCTION(maximum)
{
    return jit_select(jit, is_less(jit, x, x->a, x->b), x->b, x->a);
}

FUNCTION(clamp)
{
    return bound(jit, x, x->a, x->b, x->c);
}

FUNCTION(difference)
{
    LLVMValueRef b = x->b ? x->b : jit_like(x->a, 0), forward = jit_binary(jit, LLVMSub, x->a, b);
    return jit_select(jit, is_less(jit, x, x->a, b), LLVMBuildNeg(jit->builder, forward, ""),
                      forward);
}

FUNCTION(saturated_sum)
{
    return jit_intrinsic(jit, x->number.is_signed ? "llvm.sadd.sat" : "llvm.uadd.sat",
                         (LLVMValueRef[]){x->a, x->b}, 2);
}

FUNCTION(saturated_difference)
{
    return jit_intrinsic(jit, x->number.is_signed ? "llvm.ssub.sat" : "llvm.usub.sat",
                         (LLVMValueRef[]){x->a, x->b}, 2);
}

FUNCTION(half_sum)
{
    LLVMValueRef sum = wide(jit, x, LLVMAdd);
    return shifted_down(jit, x, jit_binary(jit, LLVMAdd, sum, jit_like(sum, *x->call->name == 'r')),
                        1);
}

FUNCTION(high_product)
{
    LLVMValueRef high = shifted_down(jit, x, wide(jit, x, LLVMMul), x->number.bits);
    return x->c ? jit_binary(jit, LLVMAdd, high, x->c) : high;
}

FUNCTION(saturated_product)
{
    LLVMValueRef product = wide(jit, x, LLVMMul);
    LLVMValueRef sum = jit_binary(jit, LLVMAdd, product, widen(jit, x, x->c));
    LLVMValueRef least = widen(jit, x, jit_like(x->a, numbers_identity(RUN_MAXIMUM, x->number)));
    LLVMValueRef most = widen(jit, x, jit_like(x->a, numbers_identity(RUN_MINIMUM, x->number)));
    return jit_from_bits(jit, bound(jit, x, sum, least, most), x->result);
}

/* The result for operands of over 24 bits is the driver's choice. */
FUNCTION(product)
{
    LLVMValueRef result = jit_binary(jit, LLVMMul, x->a, x->b);
    return x->c ? jit_binary(jit, LLVMAdd, result, x->c) : result;
}

FUNCTION(count_zeros)
{
    return jit_intrinsic(jit, strstr(x->call->name, "lz") ? "llvm.ctlz" : "llvm.cttz",
                         (LLVMValueRef[]){x->a, LLVMConstNull(LLVMInt1Type())}, 2);
}

FUNCTION(count_ones)
{
    return jit_intrinsic(jit, "llvm.ctpop", (LLVMValueRef[]){x->a}, 1);
}

FUNCTION(reverse_bits)
{
    return jit_intrinsic(jit, "llvm.bitreverse", (LLVMValueRef[]){x->a}, 1);
}

FUNCTION(rotate)
{
    return jit_intrinsic(jit, "llvm.fshl", (LLVMValueRef[]){x->a, x->a, x->b}, 3);
}

FUNCTION(upsample)
{
    LLVMValueRef high = widen(jit, x, x->a);
    high = jit_binary(jit, LLVMShl, high, jit_like(high, x->number.bits));
    return jit_binary(jit, LLVMOr, high, jit_resize(jit, x->b, 2U * x->number.bits, false));
}

/* AMD's: the second operand's bits, and then the first's, shifted down by bits or bytes. */
FUNCTION(align)
{
    LLVMValueRef shift =
        jit_binary(jit, LLVMMul, x->c, jit_like(x->c, strstr(x->call->name, "byte") ? 8 : 1));
    return jit_intrinsic(jit, "llvm.fshr", (LLVMValueRef[]){x->a, x->b, shift}, 3);
}

/* Twice as wide, since a field may take every bit. */
static LLVMValueRef field_bound(struct jit *jit, const struct jit_operands *x, LLVMValueRef number)
{
    number = jit_resize(jit, number, 2U * x->number.bits, false);
    return jit_binary(jit, LLVMAnd, number, jit_like(number, 2U * x->number.bits - 1));
}

static LLVMValueRef field_mask(struct jit *jit, const struct jit_operands *x, LLVMValueRef count)
{
    count = field_bound(jit, x, count);
    return jit_binary(jit, LLVMSub, jit_binary(jit, LLVMShl, jit_like(count, 1), count),
                      jit_like(count, 1));
}

FUNCTION(extract_field)
{
    LLVMValueRef mask = field_mask(jit, x, x->c);
    LLVMValueRef field = jit_binary(jit, LLVMLShr, widen(jit, x, x->a), field_bound(jit, x, x->b));
    field = jit_binary(jit, LLVMAnd, field, mask);
    if (strstr(x->call->name, "_signed")) {
        LLVMValueRef sign =
            jit_binary(jit, LLVMXor, mask, jit_binary(jit, LLVMLShr, mask, jit_like(mask, 1)));
        field = jit_binary(jit, LLVMSub, jit_binary(jit, LLVMXor, field, sign), sign);
    }
    return jit_from_bits(jit, field, x->result);
}

FUNCTION(insert_field)
{
    LLVMValueRef offset = field_bound(jit, x, x->c), base = widen(jit, x, x->a);
    LLVMValueRef mask = jit_binary(jit, LLVMShl, field_mask(jit, x, x->d), offset);
    LLVMValueRef changes =
        jit_binary(jit, LLVMXor, base, jit_binary(jit, LLVMShl, widen(jit, x, x->b), offset));
    return jit_from_bits(
        jit, jit_binary(jit, LLVMXor, base, jit_binary(jit, LLVMAnd, changes, mask)), x->result);
}

FUNCTION(same_in_llvm)
{
    LLVMValueRef operands[] = {x->a, x->b, x->c};
    /* A flag that makes some results undefined is left unset. */
    if (x->b && LLVMTypeOf(x->b) == LLVMInt1Type() && LLVMTypeOf(x->a) != LLVMInt1Type())
        operands[1] = LLVMConstNull(LLVMInt1Type());
    return jit_intrinsic(jit, x->call->name, operands, x->call->count);
}

static const struct jit_lanewise functions[] = {
    {"abs", 1, difference},
    {"abs_diff", 2, difference},
    {"add_sat", 2, saturated_sum},
    {"amd_bitalign", 3, align},
    {"amd_bytealign", 3, align},
    {"bit_reverse", 1, reverse_bits},
    {"bitfield_extract_signed", 3, extract_field},
    {"bitfield_extract_unsigned", 3, extract_field},
    {"bitfield_insert", 4, insert_field},
    {"clamp", 3, clamp},
    {"clz", 1, count_zeros},
    {"ctz", 1, count_zeros},
    {"hadd", 2, half_sum},
    {"mad24", 3, product},
    {"mad_hi", 3, high_product},
    {"mad_sat", 3, saturated_product},
    {"max", 2, maximum},
    {"min", 2, minimum},
    {"mul24", 2, product},
    {"mul_hi", 2, high_product},
    {"popcount", 1, count_ones},
    {"rhadd", 2, half_sum},
    {"rotate", 2, rotate},
    {"sub_sat", 2, saturated_difference},
    {"upsample", 2, upsample},
};

static const char *const intrinsics[] = {
    "abs.",      "bitreverse.", "bswap.", "ctlz.",     "ctpop.",    "cttz.", "fshl.", "fshr.",
    "sadd.sat.", "smax.",       "smin.",  "ssub.sat.", "uadd.sat.", "umax.", "umin.", "usub.sat."};

struct jit_value jit_integer_call(struct jit *jit, const struct jit_builtin *call)
{
    if (!call->count || jit_argument_number(jit, call, 0).is_real)
        return JIT_NOT_MINE;
    const char *name = call->name;
    if (!jit_skip(&name, "llvm."))
        return jit_map_by_name(jit, call, functions, COUNT_OF(functions));
    if (jit_skip(&name, "expect."))
        return call->arguments[0];
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (jit_skip(&name, intrinsics[i]))
            return jit_map(jit, call, (struct jit_lanewise){NULL, call->count, same_in_llvm});
    return JIT_NOT_MINE;
}
