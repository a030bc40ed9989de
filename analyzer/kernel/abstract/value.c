/* Integer operations on values that are known for every work-item of the box. */
#include "kernel/abstract/value.h"

#include "base/invariant.h"

static wide number_of(const struct operation *operation, uint64_t bits)
{
    return operation->is_signed ? (wide)sign_extended(bits, operation->operand_width) : (wide)bits;
}

/* False where the result is not defined. */
static bool compute(const struct operation *operation, uint64_t a, uint64_t b, uint64_t *result)
{
    wide x = number_of(operation, a), y = number_of(operation, b);
    unsigned width = operation->width;
    switch (operation->code) {
    case IR_OFFSET:
    case IR_ADD:
        return *result = a + b, true;
    case IR_SUBTRACT:
        return *result = a - b, true;
    case IR_MULTIPLY:
        return *result = a * b, true;
    case IR_DIVIDE:
        return b && (*result = (uint64_t)(x / y), true);
    case IR_REMAINDER:
        return b && (*result = (uint64_t)(x % y), true);
    case IR_SHIFT_LEFT:
        return b < width && (*result = a << b, true);
    case IR_SHIFT_RIGHT:
        return b < width && (*result = (uint64_t)(x >> b), true);
    case IR_AND:
        return *result = a & b, true;
    case IR_OR:
        return *result = a | b, true;
    case IR_XOR:
        return *result = a ^ b, true;
    case IR_MINIMUM:
        return *result = x < y ? a : b, true;
    case IR_MAXIMUM:
        return *result = x > y ? a : b, true;
    case IR_EQUAL:
        return *result = a == b, true;
    case IR_LESS:
        return *result = x < y, true;
    case IR_RESIZE:
        return *result = (uint64_t)x, true;
    case IR_FIT_24_BITS:
        return *result = a, x >= -(1 << 23) && x < 1 << (24 - operation->is_signed);
    case IR_LEADING_ZEROS:
        return *result = a ? (unsigned)__builtin_clzll(a) - (64 - width) : width, true;
    case IR_TRAILING_ZEROS:
        return *result = a ? (unsigned)__builtin_ctzll(a) : width, true;
    default:
        return *result = (unsigned)__builtin_popcountll(a), true;
    }
}

static void scale(const struct value *a, uint64_t factor, unsigned width, struct value *result)
{
    value_set(result, VALUE_EXACT, 0);
    value_accumulate(result, a, factor, width);
}

/* If the value wraps, asks for a split where it does. */
static bool read_affine(const struct operation *operation, const struct value *value,
                        struct affine *affine, struct value *result)
{
    if (affine_of(affine, value, operation->box, operation->operand_width, operation->is_signed))
        return true;
    wide limit = (wide)1 << (operation->operand_width - operation->is_signed);
    wide threshold = affine->high >= limit ? limit : operation->is_signed ? -limit : 0;
    value_set_split(result, affine_split(affine, operation->box, threshold));
    return false;
}

static uint64_t point_count(const struct box *box, unsigned axes)
{
    uint64_t count = axes ? 1 : UINT64_MAX;
    EACH_AXIS (axis, axes)
        count *= box->axes[axis].count;
    return count;
}

/* Heads for the quickest way to make one operand a constant. */
static void split_either(const struct box *box, const struct value *a, const struct value *b,
                         struct value *result)
{
    bool prefers_a = point_count(box, a->axes) < point_count(box, b->axes);
    value_set_split(result, box_halve(box, prefers_a ? a->axes : b->axes));
}

static void compare_less(const struct operation *operation, const struct value *a,
                         const struct value *b, bool or_equal, struct value *result)
{
    struct affine left, right;
    if (!read_affine(operation, a, &left, result) || !read_affine(operation, b, &right, result))
        return;
    left.origin -= right.origin + or_equal;
    EACH_AXIS (axis, right.axes)
        left.slopes[axis] = (left.axes >> axis & 1 ? left.slopes[axis] : 0) - right.slopes[axis];
    left.axes |= right.axes;
    affine_measure(&left, operation->box);
    if (left.high < 0 || left.low >= 0)
        value_set(result, VALUE_EXACT, left.high < 0);
    else
        value_set_split(result, affine_split(&left, operation->box, 0));
}

static void compare_equal(const struct operation *operation, const struct value *a,
                          const struct value *b, struct value *result)
{
    struct value difference = *a;
    value_accumulate(&difference, b, UINT64_MAX, operation->operand_width);
    struct affine affine;
    affine_of(&affine, &difference, operation->box, operation->operand_width, true);
    wide cycle = (wide)1 << operation->operand_width;
    if (!affine.axes || (affine.low > 0 && affine.high < cycle) ||
        (affine.high < 0 && affine.low > -cycle))
        value_set(result, VALUE_EXACT, !affine.axes && !affine.origin);
    else
        value_set_split(result, affine_split(&affine, operation->box, affine.low == 0));
}

static void choose_extreme(const struct operation *operation, const struct value *a,
                           const struct value *b, struct value *result)
{
    compare_less(operation, a, b, false, result);
    if (result->kind == VALUE_SPLIT) /* where the two are equal, either will do */
        compare_less(operation, a, b, true, result);
    if (result->kind == VALUE_EXACT)
        *result = result->constant == (operation->code == IR_MINIMUM) ? *a : *b;
}

static void divide(const struct operation *operation, const struct value *a, wide divisor,
                   struct value *result)
{
    struct affine affine;
    if (!read_affine(operation, a, &affine, result))
        return;
    bool rounds_up = operation->code != IR_SHIFT_RIGHT && affine.low < 0;
    if (rounds_up && affine.high > 0) {
        value_set_split(result, affine_split(&affine, operation->box, 0));
        return;
    }
    if (rounds_up) {
        affine.origin = -affine.origin;
        EACH_AXIS (axis, affine.axes)
            affine.slopes[axis] = -affine.slopes[axis];
    }
    struct value quotient, remainder;
    if (!affine_divide(&affine, operation->box, divisor < 0 ? -divisor : divisor, operation->width,
                       &quotient, &remainder))
        *result = quotient;
    else if (operation->code == IR_REMAINDER)
        scale(&remainder, rounds_up ? UINT64_MAX : 1, operation->width, result);
    else
        scale(&quotient, rounds_up != (divisor < 0) ? UINT64_MAX : 1, operation->width, result);
}

/* A run of ones in the mask keeps the difference of two remainders. */
static void mask_bits(const struct operation *operation, const struct value *a, uint64_t mask,
                      struct value *result)
{
    struct affine affine;
    affine_of(&affine, a, operation->box, operation->width, false);
    scale(a, mask >> (operation->width - 1), operation->width, result);
    for (uint64_t edges = (mask ^ mask >> 1) & ir_mask(operation->width - 1); edges;
         edges &= edges - 1) {
        int bit = __builtin_ctzll(edges);
        struct value quotient, remainder;
        if (!affine_divide(&affine, operation->box, (wide)2 << bit, operation->width, &quotient,
                           &remainder)) {
            *result = quotient;
            return;
        }
        value_accumulate(result, &remainder, mask >> bit & 1 ? 1 : UINT64_MAX, operation->width);
    }
}

static bool lies_below_bits_of(const struct operation *operation, const struct value *low,
                               const struct value *high)
{
    uint64_t bits = high->constant;
    EACH_AXIS (axis, high->axes)
        bits |= (uint64_t)high->slopes[axis];
    struct affine affine;
    return affine_of(&affine, low, operation->box, operation->width, false) &&
           affine.high < (bits & -bits);
}

/* a | b is a + b - (a & b), and a ^ b takes it off twice. */
static void combine_bits(const struct operation *operation, const struct value *a,
                         const struct value *b, struct value *result)
{
    struct value both;
    if (lies_below_bits_of(operation, a, b) || lies_below_bits_of(operation, b, a))
        value_set(&both, VALUE_EXACT, 0);
    else if (!a->axes || !b->axes)
        mask_bits(operation, a->axes ? a : b, (a->axes ? b : a)->constant, &both);
    else
        split_either(operation->box, a, b, &both);
    if (operation->code == IR_AND || both.kind == VALUE_SPLIT) {
        *result = both;
        return;
    }
    scale(&both, operation->code == IR_OR ? UINT64_MAX : UINT64_MAX - 1, operation->width, result);
    value_accumulate(result, a, 1, operation->width);
    value_accumulate(result, b, 1, operation->width);
}

static void apply_constant(const struct operation *operation, const struct value *a,
                           const struct value *b, struct value *result)
{
    bool shifts = operation->code == IR_SHIFT_LEFT || operation->code == IR_SHIFT_RIGHT;
    if (b->axes)
        value_set_split(result, box_halve(operation->box, b->axes));
    else if (shifts ? b->constant >= operation->width : !b->constant)
        value_set_unknown(result, CAUSE_UNMODELLED);
    else if (operation->code == IR_SHIFT_LEFT)
        scale(a, UINT64_C(1) << b->constant, operation->width, result);
    else
        divide(operation, a, shifts ? (wide)1 << b->constant : number_of(operation, b->constant),
               result);
}

static void resize(const struct operation *operation, const struct value *a, struct value *result)
{
    struct affine affine;
    if (operation->width < operation->operand_width)
        scale(a, 1, operation->width, result);
    else if (read_affine(operation, a, &affine, result))
        affine_to_value(&affine, operation->width, result);
}

static void fit_24_bits(const struct operation *operation, const struct value *a,
                        struct value *result)
{
    struct affine affine;
    if (!read_affine(operation, a, &affine, result))
        return;
    wide low = -(1 << 23), end = 1 << (24 - operation->is_signed);
    if (affine.low >= low && affine.high < end)
        *result = *a;
    else if (affine.high < low || affine.low >= end)
        value_set_unknown(result, CAUSE_UNMODELLED);
    else
        value_set_split(result,
                        affine_split(&affine, operation->box, affine.low < low ? low : end));
}

static void operate_on_affines(const struct operation *operation, const struct value *a,
                               const struct value *b, struct value *result)
{
    switch (operation->code) {
    case IR_OFFSET:
    case IR_ADD:
    case IR_SUBTRACT:
        *result = *a;
        value_accumulate(result, b, operation->code == IR_SUBTRACT ? UINT64_MAX : 1,
                         operation->width);
        break;
    case IR_MULTIPLY:
        if (a->axes && b->axes)
            split_either(operation->box, a, b, result);
        else
            scale(a->axes ? a : b, (a->axes ? b : a)->constant, operation->width, result);
        break;
    case IR_DIVIDE:
    case IR_REMAINDER:
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
        apply_constant(operation, a, b, result);
        break;
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        combine_bits(operation, a, b, result);
        break;
    case IR_MINIMUM:
    case IR_MAXIMUM:
        choose_extreme(operation, a, b, result);
        break;
    case IR_EQUAL:
        compare_equal(operation, a, b, result);
        break;
    case IR_LESS:
        compare_less(operation, a, b, false, result);
        break;
    case IR_RESIZE:
        resize(operation, a, result);
        break;
    case IR_FIT_24_BITS:
        fit_24_bits(operation, a, result);
        break;
    default:
        value_set_split(result, box_halve(operation->box, a->axes));
    }
}

/* Where an object lies is unknown, so only sums, and differences and comparisons within one object,
 * have a value. */
static void operate_on_addresses(const struct operation *operation, const struct value *a,
                                 const struct value *b, struct value *result)
{
    enum ir_code code = operation->code;
    bool cancels =
        a->base == b->base && (code == IR_SUBTRACT || code == IR_EQUAL || code == IR_LESS);
    bool keeps = code == IR_ADD ? !a->base || !b->base
                                : !b->base && (code == IR_OFFSET || code == IR_SUBTRACT);
    if (!cancels && !keeps) {
        value_set_unknown(result, CAUSE_ADDRESS);
        return;
    }
    struct operation on_offsets = *operation;
    on_offsets.is_signed = true;
    struct value left = *a, right = *b;
    left.base = right.base = 0;
    value_operate(&on_offsets, &left, &right, result);
    /* An unknown integer may be the distance to another object, but an index stays in bounds. */
    if (keeps && (code == IR_OFFSET || result->kind != VALUE_UNKNOWN))
        result->base = a->base | b->base;
}

/* One operand of a logical operation can settle it. */
static bool is_settled_by(const struct operation *operation, const struct value *a)
{
    if (!value_is_constant(a))
        return false;
    return operation->code == IR_OR
               ? a->constant == ir_mask(operation->width)
               : !a->constant && (operation->code == IR_AND || operation->code == IR_MULTIPLY);
}

void value_operate(const struct operation *operation, const struct value *a, const struct value *b,
                   struct value *result)
{
    INVARIANT(result != a && result != b);
    uint64_t bits;
    if (value_is_constant(a) && value_is_constant(b)) {
        if (compute(operation, a->constant, b->constant, &bits))
            value_set(result, VALUE_EXACT, bits & ir_mask(operation->width));
        else
            value_set_unknown(result, CAUSE_UNMODELLED);
    } else if (a->base || b->base) {
        operate_on_addresses(operation, a, b, result);
    } else if (a->kind == VALUE_EXACT && b->kind == VALUE_EXACT) {
        operate_on_affines(operation, a, b, result);
    } else if (is_settled_by(operation, a) || is_settled_by(operation, b)) {
        *result = value_is_constant(a) ? *a : *b;
    } else if ((a->kind == VALUE_SPLIT || b->kind == VALUE_SPLIT) &&
               ((a->kind != VALUE_UNKNOWN && b->kind != VALUE_UNKNOWN) ||
                operation->operand_width == 1)) {
        *result = a->kind == VALUE_SPLIT ? *a : *b;
    } else {
        value_operate_vaguely(operation, a, b, result);
    }
}
