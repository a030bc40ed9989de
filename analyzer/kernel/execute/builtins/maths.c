#include "kernel/execute/builtins/maths.h"

#include "kernel/execute/builtins/numbers.h"

#include <float.h>
#include <math.h>

static double sin_pi(double x)
{
    double turn = remainder(x, 2), folded = fabs(turn) > 0.5 ? copysign(1, turn) - turn : turn;
    return folded == 0 ? copysign(0, x) : (double)sinl(M_PIl * folded);
}

static double cos_pi(double x)
{
    return (double)sinl(M_PIl * (0.5L - fabs(remainder(x, 2))));
}

static double tan_pi(double x)
{
    return sin_pi(x) / cos_pi(x);
}

static double asin_pi(double x)
{
    return (double)(asinl(x) / M_PIl);
}

static double acos_pi(double x)
{
    return (double)(acosl(x) / M_PIl);
}

static double atan_pi(double x)
{
    return (double)(atanl(x) / M_PIl);
}

static double atan2_pi(double y, double x)
{
    return (double)(atan2l(y, x) / M_PIl);
}

static double reciprocal_root(double x)
{
    return 1 / sqrt(x);
}

static double reciprocal(double x)
{
    return 1 / x;
}

static double divide(double x, double y)
{
    return x / y;
}

static double power_of_positive(double x, double y)
{
    bool is_undefined =
        x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return is_undefined ? NAN : pow(fabs(x), y);
}

static double whole_power(double x, int n)
{
    return pow(x, n);
}

static double whole_root(double x, int n)
{
    if (!n || (x < 0 && n % 2 == 0))
        return NAN;
    double size = (double)powl(fabs(x), 1.0L / n);
    return n % 2 ? copysign(size, x) : size;
}

static double larger_magnitude(double x, double y)
{
    return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}

static double smaller_magnitude(double x, double y)
{
    return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

static double log_gamma(double x)
{
    return lgamma_r(x, &(int){0});
}

static int sign_of_gamma(double x)
{
    int sign;
    lgamma_r(x, &sign);
    return sign;
}

static double mantissa(double x)
{
    return frexp(x, &(int){0});
}

static int exponent(double x)
{
    int result = 0;
    frexp(x, &result);
    return result;
}

static double fraction(double x)
{
    return modf(x, &(double){0});
}

/* OpenCL wants seven bits of it, and the C library gives three. */
static int quotient(double x, double y)
{
    long double rest = fmodl(fabs(x), 128 * (long double)fabs(y));
    long double size = rintl((rest - remainderl(rest, fabs(y))) / fabs(y));
    return isfinite(size) ? ((int)size % 128) * (!signbit(x) == !signbit(y) ? 1 : -1) : 0;
}

static int whole_logarithm(double x)
{
    return isnan(x) ? INT32_MAX : x == 0 ? INT32_MIN : ilogb(x);
}

static double sign(double x)
{
    return isnan(x) ? 0 : x == 0 ? x : copysign(1, x);
}

static double degrees(double x)
{
    return x * (180 / M_PI);
}

static double radians(double x)
{
    return x * (M_PI / 180);
}

static double smooth_step(double low, double high, double x)
{
    double t = fmin(fmax((x - low) / (high - low), 0), 1);
    return t * t * (3 - 2 * t);
}

#define EXACT(name, signature, function)                        \
    {                                                           \
        name, signature, (void (*)(void))(function), true, NULL \
    }
#define ROUNDED(name, signature, function)                       \
    {                                                            \
        name, signature, (void (*)(void))(function), false, NULL \
    }
#define LIBRARY(function) ROUNDED(#function, "rr", function)

static const struct maths_function functions[] = {
    LIBRARY(acos),
    LIBRARY(acosh),
    LIBRARY(asin),
    LIBRARY(asinh),
    LIBRARY(atan),
    LIBRARY(atanh),
    LIBRARY(cbrt),
    LIBRARY(cos),
    LIBRARY(cosh),
    LIBRARY(erf),
    LIBRARY(erfc),
    LIBRARY(exp),
    LIBRARY(exp2),
    LIBRARY(exp10),
    LIBRARY(expm1),
    LIBRARY(log),
    LIBRARY(log2),
    LIBRARY(log10),
    LIBRARY(log1p),
    LIBRARY(sin),
    LIBRARY(sinh),
    LIBRARY(sqrt),
    LIBRARY(tan),
    LIBRARY(tanh),
    LIBRARY(tgamma),
    LIBRARY(degrees),
    LIBRARY(radians),
    ROUNDED("acospi", "rr", acos_pi),
    ROUNDED("asinpi", "rr", asin_pi),
    ROUNDED("atanpi", "rr", atan_pi),
    ROUNDED("atan2", "rrr", atan2),
    ROUNDED("atan2pi", "rrr", atan2_pi),
    ROUNDED("cospi", "rr", cos_pi),
    ROUNDED("sinpi", "rr", sin_pi),
    ROUNDED("tanpi", "rr", tan_pi),
    ROUNDED("divide", "rrr", divide),
    ROUNDED("recip", "rr", reciprocal),
    ROUNDED("rsqrt", "rr", reciprocal_root),
    ROUNDED("hypot", "rrr", hypot),
    ROUNDED("lgamma", "rr", log_gamma),
    ROUNDED("pow", "rrr", pow),
    ROUNDED("pown", "rri", whole_power),
    ROUNDED("powr", "rrr", power_of_positive),
    ROUNDED("rootn", "rri", whole_root),
    ROUNDED("smoothstep", "rrrr", smooth_step),
    EXACT("ceil", "rr", ceil),
    EXACT("floor", "rr", floor),
    EXACT("rint", "rr", rint),
    EXACT("round", "rr", round),
    EXACT("trunc", "rr", trunc),
    EXACT("fdim", "rrr", fdim),
    EXACT("fmod", "rrr", fmod),
    EXACT("remainder", "rrr", remainder),
    EXACT("ilogb", "ir", whole_logarithm),
    EXACT("logb", "rr", logb),
    EXACT("ldexp", "rri", ldexp),
    EXACT("maxmag", "rrr", larger_magnitude),
    EXACT("minmag", "rrr", smaller_magnitude),
    EXACT("sign", "rr", sign),
    EXACT("the exponent", "ir", exponent),
    EXACT("the quotient", "irr", quotient),
    EXACT("the sign of gamma", "ir", sign_of_gamma),
    {"frexp", "rr", (void (*)(void))mantissa, true, "the exponent"},
    {"lgamma_r", "rr", (void (*)(void))log_gamma, false, "the sign of gamma"},
    {"modf", "rr", (void (*)(void))fraction, true, "trunc"},
    {"remquo", "rrr", (void (*)(void))remainder, true, "the quotient"},
    {"sincos", "rr", (void (*)(void))sin, false, "cos"},
};

const struct maths_function *maths_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (!strcmp(functions[i].name, name))
            return &functions[i];
    return NULL;
}

uint64_t maths_next_after(uint64_t from, uint64_t to, uint64_t bits)
{
    struct run_number number = {(uint8_t)bits, false, true};
    double x = numbers_real(number, from), y = numbers_real(number, to);
    if (isnan(x) || isnan(y) || x == y)
        return isnan(x) ? from : to;
    if (x == 0)
        return (to & UINT64_C(1) << (bits - 1)) | 1;
    return (x < y) == (x > 0) ? from + 1 : from - 1;
}

double maths_fract(double value, uint64_t bits)
{
    if (!isfinite(value) || value == 0)
        return isinf(value) ? copysign(0, value) : value;
    return fmin(value - floor(value), 1 - (bits == 64 ? 0x1p-53 : bits == 32 ? 0x1p-24 : 0x1p-11));
}

double maths_fma(double a, double b, double c, uint64_t bits)
{
    return bits == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

int maths_is_normal(double value, uint64_t bits)
{
    return isfinite(value) && fabs(value) >= (bits == 64   ? DBL_MIN
                                              : bits == 32 ? FLT_MIN
                                                           : 0x1p-14);
}
