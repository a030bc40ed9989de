/* Linear functions of a box's axes, and where to split the box so that they stay linear. */
#include "kernel/abstract/value.h"

void value_accumulate(struct value *sum, const struct value *term, uint64_t factor, unsigned width)
{
    sum->constant = (sum->constant + factor * term->constant) & ir_mask(width);
    EACH_AXIS (axis, term->axes) {
        uint64_t before = sum->axes >> axis & 1 ? (uint64_t)sum->slopes[axis] : 0;
        sum->slopes[axis] = sign_extended(before + factor * (uint64_t)term->slopes[axis], width);
        sum->axes = (uint8_t)((sum->axes & ~(1U << axis)) | (unsigned)!!sum->slopes[axis] << axis);
    }
}

static wide reach_along(const struct line *line, const struct box *box, unsigned axis)
{
    return line->slopes[axis] * (box->axes[axis].count - 1);
}

static wide magnitude(wide number)
{
    return number < 0 ? -number : number;
}

void line_measure(struct line *line, const struct box *box)
{
    line->low = line->high = line->origin;
    EACH_AXIS (axis, line->axes) {
        wide reach = reach_along(line, box, axis);
        *(reach < 0 ? &line->low : &line->high) += reach;
        if (!reach)
            line->axes &= ~(1U << axis);
    }
}

bool line_of(struct line *line, const struct value *value, const struct box *box, unsigned width,
             bool is_signed)
{
    line->origin = is_signed ? (wide)sign_extended(value->constant, width) : (wide)value->constant;
    line->axes = value->axes;
    EACH_AXIS (axis, value->axes)
        line->slopes[axis] = value->slopes[axis];
    line_measure(line, box);
    line->high += value->spread;
    wide limit = (wide)1 << (width - is_signed);
    return line->low >= (is_signed ? -limit : 0) && line->high < limit;
}

void line_to_value(const struct line *line, unsigned width, struct value *value)
{
    value_set(value, VALUE_EXACT, (uint64_t)line->origin & ir_mask(width));
    EACH_AXIS (axis, line->axes) {
        value->slopes[axis] = sign_extended((uint64_t)line->slopes[axis], width);
        value->axes |= (uint8_t)(!!value->slopes[axis] << axis);
    }
}

static uint8_t dominant_axis(const struct line *line, const struct box *box)
{
    unsigned best = (unsigned)__builtin_ctz(line->axes);
    EACH_AXIS (axis, line->axes)
        if (magnitude(reach_along(line, box, axis)) > magnitude(reach_along(line, box, best)))
            best = axis;
    return (uint8_t)best;
}

struct split line_split(const struct line *line, const struct box *box, wide threshold)
{
    uint8_t axis = dominant_axis(line, box);
    wide slope = magnitude(line->slopes[axis]), reach = magnitude(reach_along(line, box, axis));
    /* How far the slice at t = 0 has to move until all of it has crossed, and until any has. */
    wide to_last = line->slopes[axis] > 0 ? threshold - line->low : line->high + 1 - threshold;
    wide to_first = to_last - (line->high - line->low - reach);
    wide at = ((to_first > 0 ? to_first : to_last) + slope - 1) / slope;
    uint64_t count = box->axes[axis].count;
    return (struct split){at > 0 && at < count ? (uint64_t)at : count / 2, axis, false};
}

static wide common_divisor(wide a, wide b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* The remainders repeat along an axis, so a long axis is best factored by that period. */
static struct split split_remainders(const struct line *rest, const struct box *box, wide divisor)
{
    EACH_AXIS (axis, box->axis_count < AXES ? rest->axes : 0) {
        wide period = divisor / common_divisor(divisor, magnitude(rest->slopes[axis]));
        if (box->axes[axis].count >= 2 * period)
            return (struct split){(uint64_t)period, (uint8_t)axis, true};
    }
    return line_split(rest, box, rest->low < 0 ? 0 : divisor);
}

bool line_divide(const struct line *line, const struct box *box, wide divisor, unsigned width,
                 struct value *quotient, struct value *remainder)
{
    struct line whole, rest;
    whole.axes = rest.axes = line->axes;
    whole.origin = line->origin / divisor - (line->origin % divisor < 0);
    rest.origin = line->origin - whole.origin * divisor;
    EACH_AXIS (axis, line->axes) {
        whole.slopes[axis] = line->slopes[axis] / divisor;
        rest.slopes[axis] = line->slopes[axis] - whole.slopes[axis] * divisor;
    }
    line_measure(&rest, box);
    if (rest.low < 0 || rest.high >= divisor) {
        value_set_split(quotient, split_remainders(&rest, box, divisor));
        return false;
    }
    line_to_value(&whole, width, quotient);
    line_to_value(&rest, width, remainder);
    return true;
}
