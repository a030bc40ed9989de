/* The integer built-in functions and conversions, spelled out in simple operations. */
#include "kernel/lower/builtins.h"

#include <string.h>

/* One lane of a call. Each function below gives IR_NONE for what it cannot spell out. */
struct lane_call {
    struct lowering *to;
    const char *name;
    bool is_signed; /* of the first argument */
    unsigned width; /* of the result */
    uint32_t a, b, c;
};

static bool is(const struct lane_call *lane, const char *name)
{
    return !strcmp(lane->name, name);
}

static uint32_t apply(const struct lane_call *lane, enum ir_code code, uint32_t a, uint32_t b)
{
    return emit_binary(lane->to, code, lane->is_signed, a, b);
}

static uint32_t apply_with(const struct lane_call *lane, enum ir_code code, uint32_t a, uint64_t b)
{
    return emit_with(lane->to, code, lane->is_signed, a, b);
}

static uint32_t is_negative(struct lowering *to, uint32_t a)
{
    return emit_with(to, IR_LESS, true, a, 0);
}

static uint32_t saturate(struct lowering *to, uint32_t a, bool from_signed, unsigned width,
                         bool to_signed)
{
    unsigned from = width_of(to, a);
    if (from_signed && (!to_signed || width < from))
        a = emit_with(to, IR_MAXIMUM, true, a, to_signed ? ~ir_mask(width - 1) : 0);
    if (width - to_signed < from - from_signed)
        a = emit_with(to, IR_MINIMUM, from_signed, a, ir_mask(width - to_signed));
    return emit_resize(to, from_signed, width, a);
}

static uint32_t spell_unary(const struct lane_call *lane)
{
    struct lowering *to = lane->to;
    if (is(lane, "abs"))
        return lane->is_signed ? apply(lane, IR_MAXIMUM, lane->a,
                                       apply_with(lane, IR_MULTIPLY, lane->a, UINT64_MAX))
                               : lane->a;
    if (is(lane, "clz") || is(lane, "ctlz"))
        return emit_unary(to, IR_LEADING_ZEROS, false, lane->width, lane->a);
    if (is(lane, "ctz") || is(lane, "cttz"))
        return emit_unary(to, IR_TRAILING_ZEROS, false, lane->width, lane->a);
    if (is(lane, "popcount") || is(lane, "ctpop"))
        return emit_unary(to, IR_COUNT_ONES, false, lane->width, lane->a);
    return is(lane, "expect") ? lane->a : IR_NONE;
}

/* These need twice the width on the way, so they stay opaque for 64 bits. */
static uint32_t spell_widened(const struct lane_call *lane)
{
    bool adds = is(lane, "hadd") || is(lane, "rhadd") || is(lane, "add_sat");
    bool multiplies = is(lane, "mul_hi") || is(lane, "mad_hi") || is(lane, "mad_sat");
    if (lane->width > 32 || !(adds || multiplies || is(lane, "sub_sat")))
        return IR_NONE;
    struct lowering *to = lane->to;
    uint32_t wide = apply(lane,
                          adds         ? IR_ADD
                          : multiplies ? IR_MULTIPLY
                                       : IR_SUBTRACT,
                          emit_resize(to, lane->is_signed, 64, lane->a),
                          emit_resize(to, lane->is_signed, 64, lane->b));
    if (is(lane, "mad_sat"))
        wide = apply(lane, IR_ADD, wide, emit_resize(to, lane->is_signed, 64, lane->c));
    if (strstr(lane->name, "_sat"))
        return saturate(to, wide, lane->is_signed || is(lane, "sub_sat"), lane->width,
                        lane->is_signed);
    if (is(lane, "rhadd"))
        wide = apply_with(lane, IR_ADD, wide, 1);
    uint32_t high = emit_resize(to, false, lane->width,
                                apply_with(lane, IR_SHIFT_RIGHT, wide, adds ? 1 : lane->width));
    return is(lane, "mad_hi") ? apply(lane, IR_ADD, high, lane->c) : high;
}

static uint32_t spell_bits(const struct lane_call *lane)
{
    struct lowering *to = lane->to;
    if (is(lane, "bitselect"))
        return apply(lane, IR_XOR, lane->a,
                     apply(lane, IR_AND, apply(lane, IR_XOR, lane->a, lane->b), lane->c));
    if (is(lane, "upsample"))
        return apply(lane, IR_ADD, emit_resize(to, false, lane->width, lane->b),
                     apply_with(lane, IR_SHIFT_LEFT, emit_resize(to, false, lane->width, lane->a),
                                lane->width / 2));
    if (!is(lane, "rotate"))
        return spell_widened(lane);
    uint32_t left = apply_with(lane, IR_AND, lane->b, lane->width - 1);
    uint32_t right =
        apply_with(lane, IR_AND, apply_with(lane, IR_MULTIPLY, left, UINT64_MAX), lane->width - 1);
    return apply(lane, IR_OR, apply(lane, IR_SHIFT_LEFT, lane->a, left),
                 emit_binary(to, IR_SHIFT_RIGHT, false, lane->a, right));
}

static uint32_t spell_integer(const struct lane_call *lane)
{
    if (is(lane, "min") || is(lane, "smin") || is(lane, "umin"))
        return apply(lane, IR_MINIMUM, lane->a, lane->b);
    if (is(lane, "max") || is(lane, "smax") || is(lane, "umax"))
        return apply(lane, IR_MAXIMUM, lane->a, lane->b);
    if (is(lane, "clamp"))
        return apply(lane, IR_MINIMUM, apply(lane, IR_MAXIMUM, lane->a, lane->b), lane->c);
    if (is(lane, "abs_diff"))
        return apply(lane, IR_SUBTRACT, apply(lane, IR_MAXIMUM, lane->a, lane->b),
                     apply(lane, IR_MINIMUM, lane->a, lane->b));
    if (is(lane, "mul24") || is(lane, "mad24")) {
        uint32_t a = emit_unary(lane->to, IR_FIT_24_BITS, lane->is_signed, lane->width, lane->a);
        uint32_t b = emit_unary(lane->to, IR_FIT_24_BITS, lane->is_signed, lane->width, lane->b);
        uint32_t product = apply(lane, IR_MULTIPLY, a, b);
        return is(lane, "mad24") ? apply(lane, IR_ADD, product, lane->c) : product;
    }
    uint32_t unary = spell_unary(lane);
    return unary != IR_NONE ? unary : spell_bits(lane);
}

/* Floats are evaluated only where nothing is rounded, so the rounding mode does not matter. */
static uint32_t spell_conversion(const struct lane_call *lane, bool from_float, bool to_float)
{
    bool to_signed = lane->name[strlen("convert_")] != 'u';
    if (from_float && !to_float && strstr(lane->name, "_rt") && !strstr(lane->name, "_rtz"))
        return IR_NONE;
    if (from_float)
        return emit_unary(lane->to, to_float ? IR_FLOAT_RESIZE : IR_FROM_FLOAT, to_signed,
                          lane->width, lane->a);
    if (to_float)
        return emit_unary(lane->to, IR_TO_FLOAT, lane->is_signed, lane->width, lane->a);
    if (strstr(lane->name, "_sat"))
        return saturate(lane->to, lane->a, lane->is_signed, lane->width, to_signed);
    return emit_resize(lane->to, lane->is_signed, lane->width, lane->a);
}

static uint32_t spell(const struct lane_call *lane, const struct builtin_call *call)
{
    struct lowering *to = lane->to;
    LLVMTypeRef type = LLVMTypeOf(call->instruction);
    bool from_float = type_is_float(LLVMTypeOf(LLVMGetOperand(call->instruction, 0)));
    if (starts_with(lane->name, "convert_"))
        return spell_conversion(lane, from_float, type_is_float(type));
    if (is(lane, "select") && type_lanes(type) > 1)
        return emit_select(to, is_negative(to, lane->c), lane->b, lane->a);
    if (is(lane, "select"))
        return emit_select(to, emit_with(to, IR_EQUAL, false, lane->c, 0), lane->a, lane->b);
    if (is(lane, "fmuladd"))
        return apply(lane, IR_FLOAT_ADD, apply(lane, IR_FLOAT_MULTIPLY, lane->a, lane->b), lane->c);
    return from_float || type_is_float(type) ? IR_NONE : spell_integer(lane);
}

static bool takes_signed(const struct builtin_call *call)
{
    if (starts_with(call->name, "llvm."))
        return call->name[strlen("llvm.")] != 'u';
    const char *type = call->parameters;
    if (starts_with(type, "Dv") && strchr(type, '_'))
        type = strchr(type, '_') + 1;
    return !strchr("hjmt", *type);
}

static uint32_t spell_any_or_all(struct lowering *to, const struct lanes *vector, bool all)
{
    uint32_t result = emit_constant(to, 1, all);
    for (uint32_t i = 0; i < vector->count; i++)
        result =
            emit_binary(to, all ? IR_AND : IR_OR, false, result, is_negative(to, vector->ops[i]));
    return emit_resize(to, false, 32, result);
}

bool lower_arithmetic_call(struct lowering *to, const struct builtin_call *call,
                           struct lanes *result)
{
    bool is_intrinsic = starts_with(call->name, "llvm.");
    LLVMTypeRef type = LLVMTypeOf(call->instruction);
    if (!call->count || call->count > 3 || !type_width(to, type) ||
        !(is_intrinsic || *call->parameters))
        return false;
    struct lanes in[3];
    for (unsigned i = 0; i < 3; i++)
        in[i] = lower_operand(to, call->instruction, i < call->count ? i : 0);
    if (!strcmp(call->name, "any") || !strcmp(call->name, "all")) {
        *result = one_lane(spell_any_or_all(to, &in[0], call->name[1] == 'l'));
        return true;
    }
    char *name = alloc_string(call->name + (is_intrinsic ? strlen("llvm.") : 0));
    name[strcspn(name, ".")] = '\0';
    bool spelled = true;
    result->count = type_lanes(type);
    for (uint32_t i = 0; spelled && i < result->count; i++) {
        struct lane_call lane = {to,
                                 name,
                                 takes_signed(call),
                                 type_width(to, type),
                                 lane_at(&in[0], i),
                                 lane_at(&in[1], i),
                                 lane_at(&in[2], i)};
        result->ops[i] = spell(&lane, call);
        spelled = result->ops[i] != IR_NONE;
    }
    free(name);
    return spelled;
}
