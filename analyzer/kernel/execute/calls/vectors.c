/* Conversions, and functions that choose among lanes or join them. */
#include "kernel/execute/calls/call.h"
#include "kernel/execute/translate/arithmetic.h"
#include "kernel/execute/translate/emit.h"
#include "kernel/execute/translate/tainting.h"
#include "kernel/execute/translate/types.h"

#include <math.h>

static LLVMValueRef convert(struct jit *jit, const struct jit_operands *x)
{
    const char *name = x->call->name + strlen("convert_");
    struct run_number to = jit_number(jit, LLVMTypeOf(x->call->instruction), *name != 'u');
    enum run_rounding usual = to.is_real ? ROUND_NEAREST : ROUND_TO_ZERO;
    struct run_conversion conversion = {x->number, to, jit_rounding(name, usual),
                                        strstr(name, "_sat")};
    if (!conversion.saturates &&
        (conversion.rounding == usual || (!to.is_real && !x->number.is_real)))
        return jit_convert(jit, x->a, x->number, to, x->result);
    const void *kept = arena_keep(jit->keep, alloc_copy(&conversion, sizeof conversion));
    return jit_from_bits(
        jit, JIT_CALL(numbers_convert, LLVMInt64Type(), jit_address(kept), jit_to_word(jit, x->a)),
        x->result);
}

static struct jit_lane top_bit(struct jit *jit, struct jit_lane lane)
{
    return (struct jit_lane){jit_compare(jit, LLVMIntSLT, lane.bits, jit_like(lane.bits, 0)),
                             lane.taint};
}

static struct jit_lane select_lane(struct jit *jit, const struct jit_builtin *call, unsigned i)
{
    struct jit_lane mask = jit_argument(call, 2, i);
    mask = call->arguments->count > 1 ? top_bit(jit, mask)
                                      : (struct jit_lane){jit_is_set(jit, mask.bits), mask.taint};
    return jit_choose_lane(jit, mask, jit_argument(call, 1, i), jit_argument(call, 0, i));
}

static struct jit_lane select_bits(struct jit *jit, const struct jit_builtin *call, unsigned i)
{
    struct jit_lane a = jit_argument(call, 0, i), b = jit_argument(call, 1, i),
                    mask = jit_argument(call, 2, i);
    LLVMValueRef first = jit_bits(jit, a.bits);
    LLVMValueRef changes = jit_binary(jit, LLVMXor, first, jit_bits(jit, b.bits));
    changes = jit_binary(jit, LLVMAnd, changes, jit_bits(jit, mask.bits));
    return (struct jit_lane){
        jit_from_bits(jit, jit_binary(jit, LLVMXor, first, changes), LLVMTypeOf(a.bits)),
        jit_derived_taint(jit, mask.taint, jit_milder_taint(jit, a.taint, b.taint))};
}

static struct jit_lane shuffle_lane(struct jit *jit, const struct jit_builtin *call, unsigned i)
{
    unsigned count = call->arguments->count;
    struct jit_value both = jit_new_value(jit, (call->count - 1) * count);
    for (unsigned lane = 0; lane < both.count; lane++)
        both.lanes[lane] = jit_argument(call, lane / count, lane % count);
    return jit_pick_lane(jit, both, jit_argument(call, call->count - 1, i));
}

/* Any lane that is sound and decides the result makes it sound. */
static struct jit_lane any_or_all(struct jit *jit, const struct jit_builtin *call, unsigned i)
{
    bool is_any = !strcmp(call->name, "any");
    struct jit_lane result = {LLVMConstInt(LLVMInt1Type(), !is_any, false), NULL};
    LLVMValueRef is_decided = LLVMConstNull(LLVMInt1Type());
    for (i = 0; i < call->arguments->count; i++) {
        struct jit_lane bit = top_bit(jit, jit_argument(call, 0, i));
        result.bits = jit_binary(jit, is_any ? LLVMOr : LLVMAnd, result.bits, bit.bits);
        result.taint = jit_derived_taint(jit, result.taint, bit.taint);
        LLVMValueRef decides = is_any ? bit.bits : LLVMBuildNot(jit->builder, bit.bits, "");
        decides = jit_select(jit, jit_is_set(jit, jit_taint_or_zero(bit.taint)),
                             jit_like(decides, 0), decides);
        is_decided = jit_binary(jit, LLVMOr, is_decided, decides);
    }
    return (struct jit_lane){jit_from_bits(jit, result.bits, jit_result_lane_type(jit, call)),
                             result.taint ? jit_select(jit, is_decided, jit_taint(0), result.taint)
                                          : NULL};
}

static struct jit_lane real_binary(struct jit *jit, LLVMOpcode opcode, struct jit_lane a,
                                   struct jit_lane b)
{
    return (struct jit_lane){jit_real_binary(jit, opcode, a.bits, b.bits),
                             jit_derived_taint(jit, a.taint, b.taint)};
}

static struct jit_lane product(struct jit *jit, const struct jit_builtin *call, unsigned first,
                               unsigned second)
{
    return real_binary(jit, LLVMFMul, jit_argument(call, 0, first), jit_argument(call, 1, second));
}

static struct jit_lane dot(struct jit *jit, const struct jit_builtin *call, unsigned i)
{
    struct jit_lane sum = product(jit, call, 0, 0);
    for (i = 1; i < call->arguments->count; i++)
        sum = real_binary(jit, LLVMFAdd, sum, product(jit, call, i, i));
    return sum;
}

static struct jit_lane cross(struct jit *jit, const struct jit_builtin *call, unsigned i)
{
    if (i == 3)
        return (struct jit_lane){LLVMConstNull(jit_result_lane_type(jit, call)), NULL};
    struct jit_lane forward = product(jit, call, (i + 1) % 3, (i + 2) % 3);
    return real_binary(jit, LLVMFSub, forward, product(jit, call, (i + 2) % 3, (i + 1) % 3));
}

/* Of the argument, or of the difference of two, as a double. Only squares of doubles overflow. */
static struct jit_lane wide_length(struct jit *jit, const struct jit_builtin *call)
{
    bool may_overflow = jit_argument_number(jit, call, 0).bits == 64;
    struct jit_lane sum = {LLVMConstNull(LLVMDoubleType()), NULL};
    for (unsigned i = 0; i < call->arguments->count; i++) {
        struct jit_lane side = jit_argument(call, 0, i);
        if (call->count == 2)
            side = real_binary(jit, LLVMFSub, side, jit_argument(call, 1, i));
        LLVMValueRef real = jit_to_double(jit, side.bits);
        sum.bits = may_overflow
                       ? JIT_CALL(hypot, LLVMDoubleType(), sum.bits, real)
                       : jit_binary(jit, LLVMFAdd, sum.bits, jit_binary(jit, LLVMFMul, real, real));
        sum.taint = jit_worse_taint(jit, sum.taint, side.taint);
    }
    return (struct jit_lane){may_overflow ? sum.bits
                                          : jit_intrinsic(jit, "llvm.sqrt", &sum.bits, 1),
                             jit_inexact_taint(jit, sum.taint)};
}

static struct jit_value measure(struct jit *jit, const struct jit_builtin *call, bool normalizes)
{
    struct jit_lane length = wide_length(jit, call);
    struct jit_value result = jit_result(jit, call);
    for (unsigned i = 0; i < result.count; i++) {
        LLVMValueRef real = length.bits;
        if (normalizes) {
            LLVMValueRef side = jit_to_double(jit, jit_argument(call, 0, i).bits);
            real = jit_select(
                jit, jit_real_compare(jit, LLVMRealOEQ, real, LLVMConstNull(LLVMDoubleType())),
                side, jit_binary(jit, LLVMFDiv, side, real));
        }
        result.lanes[i] = (struct jit_lane){
            jit_close_real(jit, real, jit_result_lane_type(jit, call)), length.taint};
    }
    return result;
}

static const struct {
    const char *name;
    unsigned count;
    bool needs_reals;
    struct jit_lane (*emit)(struct jit *jit, const struct jit_builtin *call, unsigned lane);
} functions[] = {
    {"all", 1, false, any_or_all},
    {"any", 1, false, any_or_all},
    {"bitselect", 3, false, select_bits},
    {"cross", 2, true, cross},
    {"dot", 2, true, dot},
    {"select", 3, false, select_lane},
    {"shuffle", 2, false, shuffle_lane},
    {"shuffle2", 3, false, shuffle_lane},
};

struct jit_value jit_vector_call(struct jit *jit, const struct jit_builtin *call)
{
    const char *name = call->name;
    if (call->count == 1 && jit_skip(&name, "convert_"))
        return jit_map(jit, call, (struct jit_lanewise){NULL, 1, convert});
    bool has_reals = call->count && jit_argument_number(jit, call, 0).is_real;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (call->count != functions[i].count || strcmp(name, functions[i].name) != 0 ||
            (functions[i].needs_reals && !has_reals))
            continue;
        struct jit_value result = jit_result(jit, call);
        for (unsigned lane = 0; lane < result.count; lane++)
            result.lanes[lane] = functions[i].emit(jit, call, lane);
        return result;
    }
    jit_skip(&name, "fast_");
    if (has_reals &&
        (!strcmp(name, "length") || !strcmp(name, "distance") || !strcmp(name, "normalize")))
        return measure(jit, call, *name == 'n');
    return JIT_NOT_MINE;
}
