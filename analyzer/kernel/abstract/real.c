/* Devices round, fuse and flush as they like, but all agree on a result that needs no rounding. */
#include "kernel/abstract/value.h"

#include <math.h>

union single {
    uint32_t bits;
    float number;
};

union twofold {
    uint64_t bits;
    double number;
};

static bool decode(uint64_t bits, unsigned width, double *number)
{
    float single = (union single){(uint32_t)bits}.number;
    *number = width == 32 ? single : (union twofold){bits}.number;
    return (width == 32 || width == 64) &&
           (*number == 0 || (width == 32 ? isnormal(single) : isnormal(*number)));
}

static bool encode(double number, unsigned width, uint64_t *bits)
{
    double again;
    *bits = width == 32 ? (union single){.number = (float)number}.bits
                        : (union twofold){.number = number}.bits;
    return decode(*bits, width, &again) && again == number;
}

static bool compute(const struct operation *operation, uint64_t outcomes, uint64_t a, uint64_t b,
                    uint64_t *bits)
{
    unsigned width = operation->width;
    if (operation->code == IR_TO_FLOAT) {
        wide whole = operation->is_signed ? (wide)sign_extended(a, operation->operand_width) : a;
        return (wide)(double)whole == whole && encode((double)whole, width, bits);
    }
    double x, y;
    if (!decode(a, operation->operand_width, &x) || !decode(b, operation->operand_width, &y))
        return false;
    double sum = x + y, product = x * y, limit = ldexp(1, (int)width - operation->is_signed);
    switch (operation->code) {
    case IR_FLOAT_ADD:
        return sum - x == y && sum - y == x && encode(sum, width, bits);
    case IR_FLOAT_MULTIPLY:
        return fma(x, y, -product) == 0 && encode(product, width, bits);
    case IR_FLOAT_COMPARE:
        *bits = !!(outcomes & (x < y ? IR_IS_LESS : x > y ? IR_IS_GREATER : IR_IS_EQUAL));
        return true;
    case IR_FLOAT_RESIZE:
        return encode(x, width, bits);
    default:
        return x < limit && x >= (operation->is_signed ? -limit : 0) &&
               (*bits = (uint64_t)(wide)x & ir_mask(width), true);
    }
}

void value_operate_on_reals(const struct operation *operation, uint64_t outcomes,
                            const struct value *a, const struct value *b, struct value *result)
{
    uint64_t bits;
    if (value_is_constant(a) && value_is_constant(b) &&
        compute(operation, outcomes, a->constant, b->constant, &bits))
        value_set(result, VALUE_EXACT, bits);
    else
        value_set_unknown(result, value_is_vague(a)   ? a->cause
                                  : value_is_vague(b) ? b->cause
                                                      : CAUSE_FLOAT);
}
