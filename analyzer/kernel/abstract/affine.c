/* Linear functions of a box's axes, and where to split the box so that they stay linear. */
#include "kernel/abstract/value.h"

#include "base/invariant.h"

void value_accumulate(struct value *sum, const struct value *term, uint64_t factor, unsigned width)
{
    sum->constant = (sum->constant + factor * term->constant) & ir_mask(width);
    EACH_AXIS (axis, term->axes) {
        uint64_t before = sum->axes >> axis & 1 ? (uint64_t)sum->slopes[axis] : 0;
        sum->slopes[axis] = sign_extended(before + factor * (uint64_t)term->slopes[axis], width);
        sum->axes = (uint8_t)((sum->axes & ~(1U << axis)) | (unsigned)!!sum->slopes[axis] << axis);
    }
}

static wide reach_along(const struct affine *affine, const struct box *box, unsigned axis)
{
    return affine->slopes[axis] * (box->axes[axis].count - 1);
}

static wide magnitude(wide number)
{
    return number < 0 ? -number : number;
}

void affine_measure(struct affine *affine, const struct box *box)
{
    affine->low = affine->high = affine->origin;
    EACH_AXIS (axis, affine->axes) {
        wide reach = reach_along(affine, box, axis);
        *(reach < 0 ? &affine->low : &affine->high) += reach;
        if (!reach)
            affine->axes &= ~(1U << axis);
    }
}

bool affine_of(struct affine *affine, const struct value *value, const struct box *box,
               unsigned width, bool is_signed)
{
    affine->origin =
        is_signed ? (wide)sign_extended(value->constant, width) : (wide)value->constant;
    affine->axes = value->axes;
    EACH_AXIS (axis, value->axes)
        affine->slopes[axis] = value->slopes[axis];
    affine_measure(affine, box);
    affine->high += value->spread;
    wide limit = (wide)1 << (width - is_signed);
    return affine->low >= (is_signed ? -limit : 0) && affine->high < limit;
}

void affine_to_value(const struct affine *affine, unsigned width, struct value *value)
{
    value_set(value, VALUE_EXACT, (uint64_t)affine->origin & ir_mask(width));
    EACH_AXIS (axis, affine->axes) {
        value->slopes[axis] = sign_extended((uint64_t)affine->slopes[axis], width);
        value->axes |= (uint8_t)(!!value->slopes[axis] << axis);
    }
}

static uint8_t dominant_axis(const struct affine *affine, const struct box *box)
{
    unsigned best = (unsigned)__builtin_ctz(affine->axes);
    EACH_AXIS (axis, affine->axes)
        if (magnitude(reach_along(affine, box, axis)) > magnitude(reach_along(affine, box, best)))
            best = axis;
    return (uint8_t)best;
}

struct split affine_split(const struct affine *affine, const struct box *box, wide threshold)
{
    uint8_t axis = dominant_axis(affine, box);
    wide slope = magnitude(affine->slopes[axis]), reach = magnitude(reach_along(affine, box, axis));
    /* How far the slice at t = 0 has to move until all of it has crossed, and until any has. */
    wide to_last =
        affine->slopes[axis] > 0 ? threshold - affine->low : affine->high + 1 - threshold;
    wide to_first = to_last - (affine->high - affine->low - reach);
    wide at = ((to_first > 0 ? to_first : to_last) + slope - 1) / slope;
    uint64_t count = box->axes[axis].count;
    return (struct split){at > 0 && at < count ? (uint64_t)at : count / 2, axis, false};
}

static wide common_divisor(wide a, wide b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* The remainders repeat along an axis, so a long axis is best factored by that period. */
static struct split split_remainders(const struct affine *rest, const struct box *box, wide divisor)
{
    EACH_AXIS (axis, box->axis_count < AXES ? rest->axes : 0) {
        wide period = divisor / common_divisor(divisor, magnitude(rest->slopes[axis]));
        if (box->axes[axis].count >= 2 * period)
            return (struct split){(uint64_t)period, (uint8_t)axis, true};
    }
    return affine_split(rest, box, rest->low < 0 ? 0 : divisor);
}

bool affine_divide(const struct affine *affine, const struct box *box, wide divisor, unsigned width,
                   struct value *quotient, struct value *remainder)
{
    INVARIANT(divisor > 0);
    struct affine whole, rest;
    whole.axes = rest.axes = affine->axes;
    whole.origin = affine->origin / divisor - (affine->origin % divisor < 0);
    rest.origin = affine->origin - whole.origin * divisor;
    EACH_AXIS (axis, affine->axes) {
        whole.slopes[axis] = affine->slopes[axis] / divisor;
        rest.slopes[axis] = affine->slopes[axis] - whole.slopes[axis] * divisor;
    }
    affine_measure(&rest, box);
    if (rest.low < 0 || rest.high >= divisor) {
        value_set_split(quotient, split_remainders(&rest, box, divisor));
        return false;
    }
    affine_to_value(&whole, width, quotient);
    affine_to_value(&rest, width, remainder);
    return true;
}
