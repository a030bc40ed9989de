/* Functions of reals that work lane by lane. */
#include "base/invariant.h"
#include "kernel/execute/builtins/maths.h"
#include "kernel/execute/calls/call.h"
#include "kernel/execute/translate/arithmetic.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/transfers.h"
#include "kernel/execute/translate/types.h"

#include <math.h>

#define FUNCTION(name) static LLVMValueRef name(struct jit *jit, const struct jit_operands *x)

static LLVMValueRef constant(const struct jit_operands *x, double value)
{
    if (x->number.bits == 16)
        return jit_like(x->a, numbers_to_half(value));
    return LLVMConstReal(LLVMTypeOf(x->a), value);
}

static LLVMValueRef sign_bit(const struct jit_operands *x)
{
    return LLVMConstInt(LLVMIntType(x->number.bits), UINT64_C(1) << (x->number.bits - 1), false);
}

/* `a` if it wins the comparison, or if `b` is no number. */
static LLVMValueRef winner(struct jit *jit, LLVMRealPredicate predicate, LLVMValueRef a,
                           LLVMValueRef b)
{
    LLVMValueRef wins = jit_real_compare(jit, predicate, a, b);
    return jit_select(jit, jit_binary(jit, LLVMOr, wins, jit_real_compare(jit, LLVMRealUNO, b, b)),
                      a, b);
}

FUNCTION(magnitude)
{
    LLVMValueRef others = LLVMBuildNot(jit->builder, sign_bit(x), "");
    return jit_from_bits(jit, jit_binary(jit, LLVMAnd, jit_bits(jit, x->a), others),
                         LLVMTypeOf(x->a));
}

FUNCTION(copy_sign)
{
    LLVMValueRef sign = jit_binary(jit, LLVMAnd, jit_bits(jit, x->b), sign_bit(x));
    return jit_from_bits(jit, jit_binary(jit, LLVMOr, sign, jit_bits(jit, magnitude(jit, x))),
                         x->result);
}

FUNCTION(minimum)
{
    return winner(jit, LLVMRealOLE, x->a, x->b);
}

FUNCTION(maximum)
{
    return winner(jit, LLVMRealOGE, x->a, x->b);
}

FUNCTION(clamp)
{
    return winner(jit, LLVMRealOLE, maximum(jit, x), x->c);
}

/* Not fused, so that every machine gives the same. */
FUNCTION(multiply_add)
{
    return jit_real_binary(jit, LLVMFAdd, jit_real_binary(jit, LLVMFMul, x->a, x->b), x->c);
}

FUNCTION(fused)
{
    LLVMValueRef a = jit_to_double(jit, x->a), b = jit_to_double(jit, x->b),
                 c = jit_to_double(jit, x->c);
    return jit_close_real(
        jit, JIT_CALL(maths_fma, LLVMDoubleType(), a, b, c, jit_word(x->number.bits)), x->result);
}

FUNCTION(mix)
{
    LLVMValueRef distance = jit_real_binary(jit, LLVMFSub, x->b, x->a);
    return jit_real_binary(jit, LLVMFAdd, x->a, jit_real_binary(jit, LLVMFMul, distance, x->c));
}

FUNCTION(step)
{
    return jit_select(jit, jit_real_compare(jit, LLVMRealOLT, x->b, x->a), constant(x, 0),
                      constant(x, 1));
}

FUNCTION(next_after)
{
    LLVMValueRef from = jit_to_word(jit, x->a), to = jit_to_word(jit, x->b);
    return jit_from_bits(
        jit, JIT_CALL(maths_next_after, LLVMInt64Type(), from, to, jit_word(x->number.bits)),
        x->result);
}

FUNCTION(fraction)
{
    LLVMValueRef value = jit_to_double(jit, x->a);
    return jit_close_real(
        jit, JIT_CALL(maths_fract, LLVMDoubleType(), value, jit_word(x->number.bits)), x->result);
}

FUNCTION(not_a_number)
{
    return jit_close_real(jit, LLVMConstReal(LLVMDoubleType(), NAN), x->result);
}

/* It is 1 in a scalar, and -1 in a vector. */
static LLVMValueRef truth(struct jit *jit, const struct jit_operands *x, LLVMValueRef condition)
{
    return jit_resize(jit, condition, jit_width(x->result), x->call->arguments->count > 1);
}

FUNCTION(is_negative)
{
    return truth(jit, x,
                 jit_is_set(jit, jit_binary(jit, LLVMAnd, jit_bits(jit, x->a), sign_bit(x))));
}

FUNCTION(is_normal)
{
    LLVMValueRef value = jit_to_double(jit, x->a);
    return truth(jit, x,
                 jit_is_set(jit, JIT_CALL(maths_is_normal, LLVMInt32Type(), value,
                                          jit_word(x->number.bits))));
}

static const struct jit_relation {
    const char *name;
    LLVMRealPredicate predicate; /* of two operands, or of one's magnitude and infinity */
} relations[] = {
    {"isequal", LLVMRealOEQ},        {"isnotequal", LLVMRealUNE}, {"isgreater", LLVMRealOGT},
    {"isgreaterequal", LLVMRealOGE}, {"isless", LLVMRealOLT},     {"islessequal", LLVMRealOLE},
    {"islessgreater", LLVMRealONE},  {"isordered", LLVMRealORD},  {"isunordered", LLVMRealUNO},
    {"isfinite", LLVMRealOLT},       {"isinf", LLVMRealOEQ},      {"isnan", LLVMRealUNO},
};

static const struct jit_relation *find_relation(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(relations); i++)
        if (!strcmp(name, relations[i].name))
            return &relations[i];
    return NULL;
}

FUNCTION(relate)
{
    return truth(jit, x,
                 jit_real_compare(jit, find_relation(x->call->name)->predicate,
                                  x->b ? x->a : magnitude(jit, x),
                                  x->b ? x->b : constant(x, INFINITY)));
}

static const struct jit_lanewise functions[] = {
    {"clamp", 3, clamp},
    {"copysign", 2, copy_sign},
    {"fabs", 1, magnitude},
    {"fma", 3, fused},
    {"fmax", 2, maximum},
    {"fmin", 2, minimum},
    {"fmuladd", 3, multiply_add},
    {"isnormal", 1, is_normal},
    {"mad", 3, multiply_add},
    {"max", 2, maximum},
    {"maxnum", 2, maximum},
    {"min", 2, minimum},
    {"minnum", 2, minimum},
    {"mix", 3, mix},
    {"nextafter", 2, next_after},
    {"signbit", 1, is_negative},
    {"step", 2, step},
};

static LLVMValueRef call_library(struct jit *jit, const struct jit_operands *x)
{
    const struct maths_function *function = maths_find(x->call->name);
    LLVMValueRef operands[] = {x->a, x->b, x->c};
    unsigned count = (unsigned)strlen(function->signature) - 1;
    INVARIANT(count <= sizeof operands / sizeof *operands);
    for (unsigned i = 0; i < count; i++)
        if (function->signature[i + 1] == 'r')
            operands[i] = jit_to_double(jit, operands[i]);
    if (*function->signature == 'i')
        return jit_call(jit, function->address, LLVMInt32Type(), operands, count);
    return jit_close_real(jit, jit_call(jit, function->address, LLVMDoubleType(), operands, count),
                          LLVMTypeOf(x->a));
}

static struct jit_value map_library(struct jit *jit, struct jit_builtin call, const char *name)
{
    const struct maths_function *function = maths_find(call.name = name);
    struct jit_value result = jit_map(
        jit, &call,
        (struct jit_lanewise){name, (unsigned)strlen(function->signature) - 1, call_library});
    for (unsigned i = 0; !function->is_exact && i < result.count; i++)
        result.lanes[i].taint = jit_inexact_taint(jit, result.lanes[i].taint);
    return result;
}

static void store_second_result(struct jit *jit, const struct jit_builtin *call, const char *name)
{
    struct jit_pointer pointer = jit_pointer_operand(jit, call->instruction, call->count - 1);
    jit_write_lanes(jit, jit_plain_transfer(pointer), map_library(jit, *call, name));
}

static struct jit_value library_call(struct jit *jit, const struct jit_builtin *call)
{
    if (!strcmp(call->name, "fract") && call->count == 2) {
        store_second_result(jit, call, "floor");
        return jit_map(jit, call, (struct jit_lanewise){NULL, 1, fraction});
    }
    const struct maths_function *function = maths_find(call->name);
    if (!function || call->count != strlen(function->signature) - !function->second)
        return JIT_NOT_MINE;
    if (function->second)
        store_second_result(jit, call, function->second);
    return map_library(jit, *call, call->name);
}

struct jit_value jit_real_call(struct jit *jit, const struct jit_builtin *call)
{
    if (call->count == 1 && !strcmp(call->name, "nan"))
        return jit_map(jit, call, (struct jit_lanewise){NULL, 1, not_a_number});
    if (!call->count || !jit_argument_number(jit, call, 0).is_real)
        return JIT_NOT_MINE;
    if (call->count <= 2 && find_relation(call->name))
        return jit_map(jit, call, (struct jit_lanewise){NULL, call->count, relate});
    struct jit_builtin plain = *call;
    if (jit_skip(&plain.name, "llvm."))
        plain.name = arena_keep(&jit->scratch,
                                alloc_format("%.*s", (int)strcspn(plain.name, "."), plain.name));
    else if (!jit_skip(&plain.name, "native_"))
        jit_skip(&plain.name, "half_");
    struct jit_value result = jit_map_by_name(jit, &plain, functions, COUNT_OF(functions));
    return result.lanes ? result : library_call(jit, &plain);
}
