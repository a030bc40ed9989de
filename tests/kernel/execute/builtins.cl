/* Each check stores a value, with its line and how closely two devices must agree on it. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

typedef struct {
    uint line, lane_size, lanes;
    int ulps; /* -1 for an integer */
    long4 value;
} slot;

#define PUT(expression, ulps) \
    do { \
        union { __typeof__(expression) typed; long4 plain; } value = {.plain = 0}; \
        value.typed = (expression); \
        uint lanes = vec_step(value.typed); \
        *out++ = (slot){__LINE__, sizeof value.typed / lanes, lanes, ulps, value.plain}; \
    } while (0)
#define WHOLE(expression) PUT(expression, -1)
#define EXACT(expression) PUT(expression, 0)
#define CLOSE(expression) PUT(expression, 40)
#define ROUGH(expression) PUT(expression, 1 << 14)
#define JOIN(a, b) a##b
#define NAME(a, b) JOIN(a, b)
#define BEGIN(type)                                                                      \
    size_t id = get_global_id(0);                                                        \
    out += id * SLOTS;                                                                   \
    type a = ((global type *)in)[3 * id], b = ((global type *)in)[3 * id + 1], c = ((global type *)in)[3 * id + 2]

#if defined INTEGER

/* INTEGER is a type, and LANES is empty or their number. */
#define T NAME(INTEGER, LANES)
#define TO(type, suffix) NAME(NAME(NAME(convert_, type), LANES), suffix)

kernel void k(global slot *out, global uint *in)
{
    BEGIN(T);
    WHOLE(abs(a));
    WHOLE(abs_diff(a, b));
    WHOLE(add_sat(a, b));
    WHOLE(sub_sat(a, b));
    WHOLE(hadd(a, b));
    WHOLE(rhadd(a, b));
    WHOLE(clamp(a, min(b, c), max(b, c)));
    WHOLE(max(a, (INTEGER)5));
    WHOLE(clz(a));
    WHOLE(popcount(a));
    WHOLE(mul_hi(a, b));
    WHOLE(mad_hi(a, b, c));
    WHOLE(mad_sat(a, b, c));
    WHOLE(rotate(a, b));
    WHOLE(bitselect(a, b, c));
    WHOLE(select(a, b, c));
    WHOLE((T)(a >> b));
    WHOLE((T)(a / (T)((b & (T)63) | (T)1)));
    WHOLE((T)(a % (T)7));
    WHOLE(a < b);
    WHOLE(TO(char, _sat)(a));
    WHOLE(TO(ushort, _sat)(a));
    WHOLE(TO(int, _sat)(a));
    WHOLE(TO(ulong, _sat)(a));
    WHOLE(TO(long, )(a));
    WHOLE(TO(uchar, )(a));
    EXACT(TO(float, )(a));
    EXACT(TO(float, _rtz)(a));
    EXACT(TO(float, _rtp)(a));
    EXACT(TO(double, _rtn)(a));
    WHOLE(upsample(TO(short, )(a), TO(ushort, )(b)));
    WHOLE(upsample(TO(uint, )(a), TO(uint, )(b)));
    WHOLE(mad24(TO(int, )(a) >> 20, TO(int, )(b) >> 20, TO(int, )(c) >> 2));
    WHOLE(mul24(TO(uint, )(a) >> 8, TO(uint, )(b) >> 8));
}

#elif defined REAL

#define T NAME(REAL, LANES)
#define I NAME(int, LANES)
#define TO(type, suffix) NAME(NAME(NAME(convert_, type), LANES), suffix)

kernel void k(global slot *out, global uint *in)
{
    BEGIN(T);
    I n = TO(int, _sat)(b) % 5, whole;
    T second;
    EXACT(ceil(a));
    EXACT(floor(a));
    EXACT(rint(a));
    EXACT(round(a));
    EXACT(trunc(a));
    EXACT(fabs(a));
    EXACT(copysign(a, b));
    EXACT(fdim(a, b));
    EXACT(fma(a, b, c));
    EXACT(fmax(a, b));
    EXACT(fmin(a, (REAL)1));
    EXACT(fmod(a, b));
    EXACT(remainder(a, b));
    EXACT(remquo(a, b, &whole));
    WHOLE(TO(int, )(isfinite(a / b)) ? whole % 8 : 0);
    EXACT(fract(a, &second));
    EXACT(+second);
    EXACT(modf(a, &second));
    EXACT(+second);
    EXACT(frexp(a, &whole));
    WHOLE(+whole);
    WHOLE(ilogb(a));
    EXACT(logb(a));
    EXACT(ldexp(a, n));
    EXACT(maxmag(a, b));
    EXACT(minmag(a, b));
    EXACT(nextafter(a, b));
    EXACT(sign(a));
    EXACT(step(a, b));
    EXACT(clamp(a, (REAL)-1, (REAL)2));
    EXACT(-a);
    WHOLE(isequal(a, b));
    WHOLE(isnotequal(a, b));
    WHOLE(isgreater(a, b));
    WHOLE(isgreaterequal(a, b));
    WHOLE(isless(a, b));
    WHOLE(islessequal(a, b));
    WHOLE(islessgreater(a, b));
    WHOLE(isordered(a, b));
    WHOLE(isunordered(a, b));
    WHOLE(isfinite(a));
    WHOLE(isinf(a));
    WHOLE(isnan(a));
    WHOLE(isnormal(a));
    WHOLE(signbit(a));
    WHOLE(TO(int, _sat_rte)(a));
    WHOLE(TO(uchar, _sat_rtp)(a * 40));
    WHOLE(TO(long, _sat_rtn)(a));
    WHOLE(TO(short, _rte)(fmin(fmax(a, -99), 99)));
    WHOLE(TO(ulong, )(fmin(fmax(a, 0), 99)));
    EXACT(TO(float, _rtz)(a));
    EXACT(TO(double, )(a));
    CLOSE(acos(a / 8));
    CLOSE(acosh(a));
    CLOSE(acospi(a / 8));
    CLOSE(asin(a / 8));
    CLOSE(asinh(a));
    CLOSE(asinpi(a / 8));
    CLOSE(atan(a));
    CLOSE(atan2(a, b));
    CLOSE(atanh(a / 8));
    CLOSE(atanpi(a));
    CLOSE(atan2pi(a, b));
    CLOSE(cbrt(a));
    CLOSE(cos(a));
    CLOSE(cosh(a));
    CLOSE(cospi(a));
    CLOSE(erf(a));
    CLOSE(erfc(a));
    CLOSE(exp(a));
    CLOSE(exp2(a));
    CLOSE(exp10(a));
    CLOSE(expm1(a));
    CLOSE(hypot(a, b));
    ROUGH(lgamma(fabs(a) + 3));
    ROUGH(lgamma_r(fabs(a) + 3, &whole));
    WHOLE(TO(int, )(isfinite(a)) ? whole : 0);
    CLOSE(log(a));
    CLOSE(log2(a));
    CLOSE(log10(a));
    CLOSE(log1p(a));
    CLOSE(pow(a, b));
    CLOSE(pown(a, n));
    CLOSE(powr(a, b));
    CLOSE(rootn(a, n));
    CLOSE(rsqrt(a));
    CLOSE(sin(a));
    CLOSE(sincos(a, &second));
    CLOSE(+second);
    CLOSE(sinh(a));
    CLOSE(sinpi(a));
    CLOSE(sqrt(a));
    CLOSE(tan(a));
    CLOSE(tanh(a));
    CLOSE(tanpi(a));
    CLOSE(tgamma(a));
    CLOSE(degrees(a));
    CLOSE(radians(a));
    CLOSE(mad(fabs(a), fabs(b), fabs(c)));
    a = fmin(fabs(a), 8) + 1, b = fmin(fabs(b), 8) + 1, c = fmin(fabs(c), 8) + 1;
    CLOSE(mix(a, b, (REAL)0.25));
    CLOSE(smoothstep((REAL)0, (REAL)8, a));
    CLOSE(dot(a, b));
    CLOSE(length(a));
    CLOSE(distance(a, b));
    CLOSE(normalize(a));
}

#else

kernel void k(global slot *out, global uint *in)
{
    BEGIN(float4);
    global float *reals = (global float *)in + 12 * id;
    uint4 mask = as_uint4(c) >> 7;
    WHOLE(any(as_int4(a)));
    WHOLE(all(as_short2(b.x)));
    WHOLE(shuffle(as_int4(a), mask.xy));
    WHOLE(shuffle2(as_char8(a.xy), as_char8(b.xy), as_uchar16(mask)));
    WHOLE(as_ulong2(a).yx);
    EXACT(select(a, b, as_int4(c)));
    WHOLE(bitselect(a, b, c) == a);
    WHOLE(isnan(nan(mask)));
    EXACT(vload2(1, reals));
    EXACT(vload3(1, reals).xyzz);
    EXACT(vload8(0, reals + 1));
    WHOLE(vload16(0, (global uchar *)reals + 3));
    EXACT(vload_half(1, (global half *)reals));
    EXACT(vload_half3(1, (global half *)reals).xyzz);
    EXACT(vloada_half3(1, (global half *)reals).xyzz);
    ushort8 halves = 0;
    a = isnan(a) ? 70000 : a;
    vstore_half4(a, 0, (half *)&halves);
    vstore_half2_rtz(a.xy, 2, (half *)&halves);
    vstore_half_rtp(a.z / 100000, 6, (half *)&halves);
    vstore_half_rtn((double)a.w, 7, (half *)&halves);
    WHOLE(halves + (ushort8)0);
    vstorea_half3(a.xyz, 1, (half *)&halves);
    vstore3((ushort3)(1, 2, 3), 0, (ushort *)&halves + 1);
    WHOLE(halves.s0123 + (ushort4)0);
    WHOLE(halves.s4566 + (ushort4)0);
    a = fmin(fabs(a), 8) + 1, b = fmin(fabs(b), 8) + 1;
    EXACT(cross(floor(a), floor(b)));
    EXACT(cross(floor(a.xyz), floor(b.xyz)).xyzz);
    ROUGH(fast_length(a));
    ROUGH(fast_distance(a.xy, -b.xy));
    ROUGH(fast_normalize(a.xyz).xyzz);
    ROUGH(native_cos(a / 9) + half_cos(b / 9));
    ROUGH(native_sin(a / 9) + half_sin(b / 9));
    ROUGH(native_tan(a / 9) + half_tan(b / 9));
    ROUGH(native_divide(a, b) + half_divide(b, a));
    ROUGH(native_exp(a) + half_exp(b));
    ROUGH(native_exp2(a) + half_exp2(b));
    ROUGH(native_exp10(a / 4) + half_exp10(b / 4));
    ROUGH(native_log(a + 1) + half_log(b + 1));
    ROUGH(native_log2(a + 1) + half_log2(b + 1));
    ROUGH(native_log10(a + 1) + half_log10(b + 1));
    ROUGH(native_powr(a, b / 4) + half_powr(b, a / 4));
    ROUGH(native_recip(a) + half_recip(b));
    ROUGH(native_rsqrt(a) + half_rsqrt(b));
    ROUGH(native_sqrt(a) + half_sqrt(b));
    prefetch(reals, 4);

    global int *cell = (global int *)reals;
    int x = as_int(c.x), y = as_int(c.y);
    WHOLE(atomic_add(cell, x));
    WHOLE(atomic_sub(cell, y));
    WHOLE(atomic_inc(cell));
    WHOLE(atomic_min(cell, x));
    WHOLE(atomic_max((global uint *)cell, (uint)y));
    WHOLE(atomic_dec(cell));
    WHOLE(atomic_and(cell, x));
    WHOLE(atomic_or(cell, y));
    WHOLE(atomic_xor(cell, x));
    WHOLE(atomic_xchg(cell, y));
    WHOLE(atomic_cmpxchg(cell, x, 1));
    WHOLE(atomic_cmpxchg(cell, y, 2));
    WHOLE(as_int(atomic_xchg(reals, 0.5f)));
    WHOLE(atom_add((global long *)cell + 1, as_long(c.xy)));
    WHOLE(atom_xchg((global long *)cell + 1, 0));
}

#endif
