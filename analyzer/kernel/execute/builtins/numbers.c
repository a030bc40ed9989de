#include "kernel/execute/builtins/numbers.h"

#include <math.h>

enum {
    HALF_DIGITS = 10,
    HALF_BIAS = 15,
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00
};

uint64_t numbers_mask(struct run_number number)
{
    return UINT64_MAX >> (64 - number.bits);
}

int64_t numbers_extend(struct run_number number, uint64_t bits)
{
    unsigned spare = 64U - number.bits;
    return number.is_signed ? (int64_t)(bits << spare) >> spare : (int64_t)(bits << spare >> spare);
}

double numbers_from_half(uint64_t bits)
{
    unsigned exponent = (bits & HALF_INFINITY) >> HALF_DIGITS, fraction = bits % (1 << HALF_DIGITS);
    double size = exponent ? (fraction + (1 << HALF_DIGITS)) * 0x1p-25 * (1U << exponent)
                           : fraction * 0x1p-24;
    if ((bits & HALF_INFINITY) == HALF_INFINITY)
        size = fraction ? NAN : INFINITY;
    return bits & HALF_SIGN ? -size : size;
}

/* The nearest, or with a tie the even one. */
uint64_t numbers_to_half(double value)
{
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    double size = fabs(value);
    if (!(size < 0x1p16))
        return sign | (isnan(value) ? HALF_NAN : HALF_INFINITY);
    int exponent = size < 0x1p-14 ? 1 - HALF_BIAS : ilogb(size);
    uint64_t steps = (uint64_t)rint(ldexp(size, HALF_DIGITS - exponent));
    return sign | (((uint64_t)(exponent + HALF_BIAS - 1) << HALF_DIGITS) + steps);
}

double numbers_real(struct run_number number, uint64_t bits)
{
    union {
        uint64_t bits;
        double real;
    } wide = {bits};
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)bits};
    return number.bits == 64   ? wide.real
           : number.bits == 32 ? narrow.real
                               : numbers_from_half(bits);
}

static uint64_t nearest_real(struct run_number number, long double value)
{
    union {
        double real;
        uint64_t bits;
    } wide = {(double)value};
    union {
        float real;
        uint32_t bits;
    } narrow = {(float)value};
    return number.bits == 64   ? wide.bits
           : number.bits == 32 ? narrow.bits
                               : numbers_to_half(wide.real);
}

/* The bits of reals of one sign count up with their size. */
uint64_t numbers_from_real(struct run_number number, long double value, enum run_rounding rounding)
{
    uint64_t bits = nearest_real(number, value);
    if (rounding == ROUND_NEAREST || isnan(value))
        return bits;
    long double got = fabsl(numbers_real(number, bits)), wanted = fabsl(value);
    bool goes_outward = rounding == (signbit(value) ? ROUND_DOWN : ROUND_UP);
    return goes_outward ? bits + (got < wanted) : bits - (got > wanted);
}

static uint64_t greatest(struct run_number number)
{
    return numbers_mask(number) >> number.is_signed;
}

static uint64_t least(struct run_number number)
{
    return number.is_signed ? greatest(number) + 1 : 0;
}

static long double exact_value(struct run_number number, uint64_t bits)
{
    if (number.is_real)
        return numbers_real(number, bits);
    return number.is_signed ? (long double)numbers_extend(number, bits)
                            : (long double)(bits & numbers_mask(number));
}

static uint64_t saturate(struct run_number number, long double value)
{
    if (isnan(value))
        return 0;
    if (value <= exact_value(number, least(number)))
        return least(number);
    if (value >= exact_value(number, greatest(number)))
        return greatest(number);
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

/* What images are made of needs no long double. */
static uint64_t saturate_narrowly(struct run_number number, double value)
{
    double most = (double)(uint32_t)greatest(number), fewest = number.is_signed ? -most - 1 : 0;
    return isnan(value) ? 0
                        : (uint64_t)(int64_t)(value > most     ? most
                                              : value < fewest ? fewest
                                                               : value);
}

uint64_t numbers_convert(const struct run_conversion *conversion, uint64_t bits)
{
    static double (*const roundings[])(double) = {rint, trunc, ceil, floor};
    if (conversion->to.is_real)
        return numbers_from_real(conversion->to, exact_value(conversion->from, bits),
                                 conversion->rounding);
    bool is_narrow = conversion->to.bits < 64;
    if (!conversion->from.is_real && is_narrow && conversion->from.bits < 64)
        return saturate_narrowly(conversion->to, (double)numbers_extend(conversion->from, bits));
    if (!conversion->from.is_real)
        return saturate(conversion->to, exact_value(conversion->from, bits));
    double whole = roundings[conversion->rounding](numbers_real(conversion->from, bits));
    if (!conversion->saturates && fabs(whole) < 0x1p63)
        return (uint64_t)(int64_t)whole;
    return is_narrow ? saturate_narrowly(conversion->to, whole) : saturate(conversion->to, whole);
}

static uint64_t combine_reals(enum run_operation operation, struct run_number number, double a,
                              double b)
{
    double result = operation == RUN_ADD        ? a + b
                    : operation == RUN_SUBTRACT ? a - b
                    : operation == RUN_MULTIPLY ? a * b
                    : operation == RUN_MINIMUM  ? fmin(a, b)
                                                : fmax(a, b);
    return nearest_real(number, result);
}

static bool is_less(struct run_number number, uint64_t a, uint64_t b)
{
    return ((a ^ least(number)) & numbers_mask(number)) <
           ((b ^ least(number)) & numbers_mask(number));
}

uint64_t numbers_combine(enum run_operation operation, struct run_number number, uint64_t a,
                         uint64_t b)
{
    if (number.is_real && operation >= RUN_ADD && operation <= RUN_MAXIMUM)
        return combine_reals(operation, number, numbers_real(number, a), numbers_real(number, b));
    switch (operation) {
    case RUN_KEEP:
        return a;
    case RUN_ADD:
        return a + b;
    case RUN_SUBTRACT:
        return a - b;
    case RUN_MULTIPLY:
        return a * b;
    case RUN_MINIMUM:
        return is_less(number, a, b) ? a : b;
    case RUN_MAXIMUM:
        return is_less(number, a, b) ? b : a;
    case RUN_AND:
        return a & b;
    case RUN_OR:
        return a | b;
    case RUN_XOR:
        return a ^ b;
    default:
        return b;
    }
}

uint64_t numbers_identity(enum run_operation operation, struct run_number number)
{
    switch (operation) {
    case RUN_MULTIPLY:
        return number.is_real ? nearest_real(number, 1) : 1;
    case RUN_MINIMUM:
        return number.is_real ? nearest_real(number, INFINITY) : greatest(number);
    case RUN_MAXIMUM:
        return number.is_real ? nearest_real(number, -INFINITY) : least(number);
    case RUN_AND:
        return numbers_mask(number);
    default:
        return 0;
    }
}
