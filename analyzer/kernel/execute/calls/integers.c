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
