/* Values that depend on something unknown. Bounds keep an access such as bins[base + (x & 255)]
 * away from the rest of its buffer. */
#include "kernel/abstract/value.h"

struct interval {
    wide low, high;
};

static struct interval bounds_of(const struct operation *operation, const struct value *value,
                                 bool is_signed)
{
    struct affine affine;
    if (value->kind <= VALUE_ROUGH &&
        affine_of(&affine, value, operation->box, operation->operand_width, is_signed))
        return (struct interval){affine.low, affine.high};
    wide limit = (wide)1 << (operation->operand_width - is_signed);
    return (struct interval){is_signed ? -limit : 0, limit - 1};
}

/* Adds to a linear value something between two bounds. */
static void blur(struct value *value, struct interval by, unsigned width, enum value_cause cause)
{
    wide spread = by.high - by.low;
    if (spread >= ir_mask(width < 62 ? width : 62)) {
        value_set_unknown(value, cause);
        return;
    }
    value->kind = spread ? VALUE_ROUGH : VALUE_EXACT;
    value->cause = (uint8_t)cause;
    value->constant = (value->constant + (uint64_t)by.low) & ir_mask(width);
    value->spread = (uint64_t)spread;
}

static struct interval ordered(wide a, wide b)
{
    return a < b ? (struct interval){a, b} : (struct interval){b, a};
}

/* Where the result keeps a linear part, puts that in `result` and gives the bounds of the rest. */
static bool keep_affine(const struct operation *operation, const struct value *a,
                        const struct value *b, struct value *result, struct interval *rest)
{
    unsigned width = operation->width;
    enum ir_code code = operation->code;
    if (a->kind > VALUE_ROUGH || b->kind > VALUE_ROUGH)
        return false;
    struct affine affine;
    if (code == IR_OFFSET || code == IR_ADD || code == IR_SUBTRACT) {
        value_accumulate(result, a, 1, width);
        value_accumulate(result, b, code == IR_SUBTRACT ? UINT64_MAX : 1, width);
        *rest = ordered(0, code == IR_SUBTRACT ? -(wide)b->spread : b->spread);
        rest->high += a->spread;
    } else if (code == IR_MULTIPLY && value_is_constant(a)) {
        return keep_affine(operation, b, a, result, rest);
    } else if (value_is_constant(b) &&
               (code == IR_MULTIPLY || (code == IR_SHIFT_LEFT && b->constant < width))) {
        uint64_t factor = code == IR_MULTIPLY ? b->constant : UINT64_C(1) << b->constant;
        value_accumulate(result, a, factor, width);
        *rest = ordered(0, (wide)a->spread * sign_extended(factor, width));
    } else if (code == IR_RESIZE && (affine_of(&affine, a, operation->box, operation->operand_width,
                                               operation->is_signed) ||
                                     width < operation->operand_width)) {
        affine_to_value(&affine, width, result);
        *rest = ordered(0, a->spread);
    } else {
        return false;
    }
    return true;
}

static bool find_bounds(const struct operation *operation, const struct value *a,
                        const struct value *b, struct interval *bounds)
{
    struct interval x = bounds_of(operation, a, operation->is_signed);
    struct interval y = bounds_of(operation, b, operation->is_signed);
    struct interval lows = ordered(x.low, y.low), highs = ordered(x.high, y.high);
    switch (operation->code) {
    case IR_RESIZE:
        return *bounds = x, true;
    case IR_AND:
        return *bounds = (struct interval){0, highs.low}, !operation->is_signed || lows.low >= 0;
    case IR_MINIMUM:
        return *bounds = (struct interval){lows.low, highs.low}, true;
    case IR_MAXIMUM:
        return *bounds = (struct interval){lows.high, highs.high}, true;
    case IR_REMAINDER:
        return *bounds = (struct interval){x.low < 0 ? 1 - y.high : 0, y.high - 1}, y.low > 0;
    case IR_DIVIDE:
        return y.low == y.high && y.low > 0 &&
               (*bounds = (struct interval){x.low / y.low, x.high / y.low}, true);
    case IR_SHIFT_RIGHT:
        return y.low == y.high && y.low >= 0 && y.low < operation->width &&
               (*bounds = (struct interval){x.low >> y.low, x.high >> y.low}, true);
    case IR_LESS:
        return *bounds = (struct interval){x.high < y.low, x.low < y.high}, true;
    case IR_EQUAL:
        return *bounds = (struct interval){0, lows.high <= highs.low}, true;
    default:
        return false;
    }
}

void value_operate_vaguely(const struct operation *operation, const struct value *a,
                           const struct value *b, struct value *result)
{
    enum value_cause cause = value_is_vague(a) ? a->cause : b->cause;
    struct interval rest;
    value_set(result, VALUE_EXACT, 0);
    if (operation->code == IR_FIT_24_BITS)
        *result = *a;
    else if (keep_affine(operation, a, b, result, &rest) || find_bounds(operation, a, b, &rest))
        blur(result, rest, operation->width, cause);
    else
        value_set_unknown(result, cause);
}

static bool have_same_slopes(const struct value *a, const struct value *b)
{
    if (a->axes != b->axes || a->base != b->base)
        return false;
    EACH_AXIS (axis, a->axes)
        if (a->slopes[axis] != b->slopes[axis])
            return false;
    return true;
}

bool value_equals(const struct value *a, const struct value *b)
{
    return a->kind == b->kind && a->kind != VALUE_SPLIT && a->constant == b->constant &&
           a->spread == b->spread && a->may_be_unset == b->may_be_unset && have_same_slopes(a, b);
}

void value_widen(struct value *value, const struct value *other, enum value_cause cause)
{
    if (value_equals(value, other))
        return;
    uint32_t base = value->base == other->base ? value->base : 0;
    bool may_be_unset = value->may_be_unset || other->may_be_unset;
    value_set_unknown(value, cause);
    value->base = base;
    value->may_be_unset = may_be_unset;
}

void value_join(struct value *value, const struct value *other, unsigned width,
                enum value_cause cause)
{
    if (value->kind > VALUE_ROUGH || other->kind > VALUE_ROUGH || !have_same_slopes(value, other)) {
        value_widen(value, other, cause);
        return;
    }
    uint32_t base = value->base;
    wide gap = sign_extended(other->constant - value->constant, width);
    blur(value,
         (struct interval){ordered(0, gap).low, ordered(value->spread, gap + other->spread).high},
         width, cause);
    value->base = base;
}
