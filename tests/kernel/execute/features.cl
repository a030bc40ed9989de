/* Each work-item has 32 words for its results. ONLY_NAME chooses one kernel. */
#define FEATURE(name) kernel void name(global uint *out, global uint *in)
#define BEGIN                                             \
    uint id = get_global_id(0), own = get_local_id(0);    \
    uint a = in[id], b = in[id + 64], c = in[id + 128];   \
    global uint *next = out + 32 * id
#define PUT(value) (*next++ = (value))
#define PUT_WIDE(value) (PUT((ulong)(value) % 4294967291))
#define PUT_REAL(value) PUT(as_uint((float)(value)))

#if defined ONLY_language || !defined ONLY
typedef struct { uchar tag; short3 place; long weight; } record;
constant record records[] = {{1, (short3)(2, 3, 4), -5}, {6, (short3)(7, 8, 9), 1L << 40}};

FEATURE(language)
{
    BEGIN;
    local uint tile[64];
    record copy = records[a % 2];
    PUT_WIDE(copy.tag + copy.place.z * copy.weight);
    event_t event = async_work_group_strided_copy(tile, in + get_group_id(0), 32, 3, 0);
    event = async_work_group_copy(tile + 32, in + 100, 32, event);
    wait_group_events(1, &event);
    PUT(tile[b % 64]);
    PUT(ctz(a << b % 32) + get_local_linear_id() + get_global_linear_id() * 64);
    PUT_REAL(vload_half(0, (global half *)(out + 32 * id + 2)));
}
#endif

#if defined ONLY_atomics || (!defined ONLY && defined __opencl_c_atomic_scope_device)
#define RELAXED memory_order_relaxed, memory_scope_device

FEATURE(atomics)
{
    BEGIN;
    local atomic_uint total;
    global atomic_int *cell = (global atomic_int *)next++;
    global atomic_flag *flag = (global atomic_flag *)next++;
    if (!own)
        atomic_init(&total, 7);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&total, a, memory_order_relaxed, memory_scope_work_group);
    atomic_store_explicit(cell, a, memory_order_release, memory_scope_device);
    PUT(atomic_fetch_add_explicit(cell, b, RELAXED));
    PUT(atomic_fetch_sub_explicit(cell, c, RELAXED));
    PUT(atomic_fetch_min_explicit(cell, a, RELAXED));
    PUT(atomic_fetch_max_explicit(cell, b, RELAXED));
    PUT(atomic_fetch_min_explicit((global atomic_uint *)cell, c, RELAXED));
    PUT(atomic_fetch_max_explicit((global atomic_uint *)cell, a, RELAXED));
    PUT(atomic_fetch_and_explicit(cell, b, RELAXED));
    PUT(atomic_fetch_or_explicit(cell, c, RELAXED));
    PUT(atomic_fetch_xor_explicit(cell, a, RELAXED));
    PUT(atomic_exchange_explicit(cell, b, RELAXED));
    int expected = a % 2 ? b : c;
    PUT(atomic_compare_exchange_strong_explicit(cell, &expected, a, memory_order_acq_rel, RELAXED));
    PUT(expected);
    PUT(atomic_load_explicit(cell, memory_order_acquire, memory_scope_device));
    PUT(atomic_flag_test_and_set_explicit(flag, RELAXED));
    PUT(atomic_flag_test_and_set_explicit(flag, RELAXED));
    atomic_flag_clear_explicit(flag, RELAXED);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    PUT(atomic_load_explicit(&total, memory_order_relaxed, memory_scope_work_group));
    atomic_fetch_xor_explicit((global atomic_uint *)out + 31, a, RELAXED);
}
#endif

#if defined ONLY_generic_pointers || (!defined ONLY && defined __opencl_c_generic_address_space)
static uint kind_of(uint *p) { return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p); }

FEATURE(generic_pointers)
{
    BEGIN;
    local uint tile[32];
    tile[own] = b;
    uint *choices[] = {in + id, tile + own, &c};
    PUT(*choices[a % 3]);
    PUT(kind_of(choices[a % 3]) >> a % 3 & 1);
}
#endif

#if defined ONLY_variables || (!defined ONLY && defined __opencl_c_program_scope_global_variables)
global uint table[64] = {3, 1, 4, 1, 5};
global uint *global cursor = table + 2;

FEATURE(variables)
{
    BEGIN;
    static global uint2 pairs[64];
    if (id > 4)
        table[id] += a;
    pairs[id].y += b;
    PUT(table[id] + cursor[1]);
    PUT(pairs[id].x + pairs[id].y);
}
#endif

#define COLLECTIVES(prefix)                             \
    PUT(prefix##_reduce_add(a));                        \
    PUT(prefix##_reduce_min((int)a));                   \
    PUT(prefix##_reduce_max(a));                        \
    PUT_WIDE(prefix##_reduce_min((long)(int)a * b));    \
    PUT_REAL(prefix##_reduce_add((float)(a % 64)));     \
    PUT_REAL(prefix##_reduce_max((float)(int)a));       \
    PUT(prefix##_scan_inclusive_add(a));                \
    PUT(prefix##_scan_inclusive_min(a));                \
    PUT(prefix##_scan_exclusive_add(a));                \
    PUT(prefix##_scan_exclusive_min((int)a));           \
    PUT(prefix##_scan_exclusive_max((int)a));           \
    PUT_REAL(prefix##_scan_exclusive_min((float)a));    \
    PUT(!prefix##_all(a % 16));                         \
    PUT(!prefix##_any(a % 32 == 1));                    \
    PUT(prefix##_broadcast(a, 3u))

#if defined ONLY_work_groups || (!defined ONLY && defined __opencl_c_work_group_collective_functions)
FEATURE(work_groups)
{
    BEGIN;
    COLLECTIVES(work_group);
    PUT(work_group_broadcast(b, 5, 0));
}
#endif

#if defined ONLY_sub_groups || (!defined ONLY && defined __opencl_c_subgroups)
FEATURE(sub_groups)
{
    BEGIN;
    COLLECTIVES(sub_group);
    PUT(get_sub_group_size() | get_max_sub_group_size() << 8 | get_num_sub_groups() << 16);
    PUT(get_sub_group_id() | get_sub_group_local_id() << 8);
}
#endif

#define LANE get_sub_group_local_id()
#define SIZE get_max_sub_group_size()

#if defined ONLY_sub_group_shuffles || (!defined ONLY && defined cl_khr_subgroup_shuffle)
FEATURE(sub_group_shuffles)
{
    BEGIN;
    PUT(sub_group_shuffle(a, b % SIZE));
    PUT_REAL(sub_group_shuffle_xor((float)a, 3));
}
#endif

#if defined ONLY_sub_group_ballots || (!defined ONLY && defined cl_khr_subgroup_non_uniform_vote)
FEATURE(sub_group_ballots)
{
    BEGIN;
    uint4 votes = sub_group_ballot(a % 2 || LANE == 2);
    uint all = ~0u >> (32 - SIZE);
    PUT(votes.x);
    PUT(!sub_group_inverse_ballot(votes));
    PUT(!sub_group_ballot_bit_extract(votes, b % SIZE));
    PUT(sub_group_ballot_bit_count(votes));
    PUT(sub_group_ballot_inclusive_scan(votes));
    PUT(sub_group_ballot_exclusive_scan(votes));
    PUT(sub_group_ballot_find_lsb(votes));
    PUT(sub_group_ballot_find_msb(votes));
    PUT(get_sub_group_eq_mask().x);
    PUT(get_sub_group_lt_mask().x);
    PUT(get_sub_group_le_mask().x);
    PUT(get_sub_group_gt_mask().x & all);
    PUT(get_sub_group_ge_mask().x & all);
    if (a % 4) {
        PUT(!sub_group_elect());
        PUT(sub_group_broadcast_first(b));
        PUT(!sub_group_non_uniform_any(b % 8 == 0));
        PUT(!sub_group_non_uniform_all(b % 8));
        PUT(!sub_group_non_uniform_all_equal(b % 16 == 0));
        PUT(!sub_group_non_uniform_all_equal(b % 16 ? 1.5f : 0.5f));
    }
}
#endif

#if defined ONLY_sub_group_parts || (!defined ONLY && defined cl_khr_subgroup_clustered_reduce)
FEATURE(sub_group_parts)
{
    BEGIN;
    uint up = sub_group_shuffle_up(a, 1), down = sub_group_shuffle_down(a, 2);
    PUT(LANE ? up : 0);
    PUT(LANE + 2 < SIZE ? down : 0);
    PUT(sub_group_clustered_reduce_add(a, 4));
    PUT(sub_group_clustered_reduce_min((int)a, 2));
    PUT(!sub_group_clustered_reduce_logical_xor(a % 2, 4));
    if (a % 4) {
        PUT(sub_group_non_uniform_reduce_mul(b | 1));
        PUT(sub_group_non_uniform_reduce_xor(b));
        PUT(sub_group_non_uniform_scan_inclusive_or(b & c));
        PUT(sub_group_non_uniform_scan_exclusive_and(b | c));
    }
}
#endif

#if defined ONLY_sub_group_rotations || (!defined ONLY && defined cl_khr_subgroup_rotate)
FEATURE(sub_group_rotations)
{
    BEGIN;
    PUT(sub_group_rotate(a, 3));
    PUT(sub_group_clustered_rotate(a, 1, 4));
}
#endif

#if defined ONLY_intel_sub_groups || (!defined ONLY && defined cl_intel_subgroups)
FEATURE(intel_sub_groups)
{
    BEGIN;
    uint2 rows = intel_sub_group_block_read2(in + 16);
    PUT(rows.x);
    PUT(rows.y);
    PUT(intel_sub_group_shuffle((uint2)(a, b), c % SIZE).y);
    PUT(intel_sub_group_shuffle_down(a, b, 3));
    PUT(intel_sub_group_shuffle_up(a, b, 3));
    PUT(intel_sub_group_shuffle_xor(a, 1));
}
#endif

#if defined ONLY_bit_fields || (!defined ONLY && defined cl_khr_extended_bit_ops)
FEATURE(bit_fields)
{
    BEGIN;
    uint offset = b % 32, count = c % (33 - offset);
    PUT(bit_reverse(a));
    PUT(bitfield_insert(a, b, offset, count));
    PUT(bitfield_extract_signed(a, offset, count));
    PUT(bitfield_extract_unsigned((int)a, offset, count));
    PUT(bitfield_extract_unsigned(a, 0, 32));
    PUT(as_uint(bitfield_extract_signed(as_char4(a), b % 4, c % 5)));
    PUT_WIDE(bitfield_insert(upsample(a, b), (ulong)c * c, offset, 2 * count));
}
#endif

#if defined ONLY_integer_dots || (!defined ONLY && defined __opencl_c_integer_dot_product_input_4x8bit)
FEATURE(integer_dots)
{
    BEGIN;
    PUT(dot(as_uchar4(a), as_uchar4(b)));
    PUT(dot(as_char4(a), as_char4(b)));
    PUT(dot(as_uchar4(a), as_char4(b)));
    PUT(dot(as_char4(a), as_uchar4(b)));
    PUT(dot_acc_sat(as_uchar4(a), as_uchar4(b), ~0u - c % 99999));
    PUT(dot_acc_sat(as_char4(a), as_uchar4(b), INT_MAX - (int)(c % 9999)));
    PUT(dot_4x8packed_ss_int(a, b));
    PUT(dot_4x8packed_us_int(a, b));
    PUT(dot_acc_sat_4x8packed_uu_uint(a, b, c));
}
#endif

#if defined ONLY_halves || (!defined ONLY && defined cl_khr_fp16)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define PUT_HALF(value) PUT(as_ushort((half)(value)))
#define PUT_ROUGH(value) PUT_HALF(rint((value) * 2))

FEATURE(halves)
{
    BEGIN;
    half x = as_half((ushort)(a & 0xbfff)), y = as_half((ushort)(b & 0xdfff)), whole;
    half4 v = convert_half4(as_char4(c));
    PUT_HALF(x + y);
    PUT_HALF(x * y);
    PUT_HALF(fma(x, y, v.x));
    PUT_HALF(fmax(x, y) - fabs(x));
    PUT_HALF(floor(y) + rint(y * 0.5h));
    PUT_HALF(copysign(x, y));
    PUT_HALF(clamp(y, -1.0h, 2.0h));
    PUT_HALF(nextafter(x, y));
    PUT_HALF(fract(y, &whole));
    PUT_HALF(whole);
    PUT_HALF(ldexp(x, (int)(c % 9) - 4));
    PUT_HALF(convert_half_rtz(as_float(c & 0xc7ffffff | 0x30000000)));
    PUT_HALF(convert_half_rtp((int)c >> 18));
    PUT_HALF((double)y * 1.001);
    PUT_REAL(x);
    PUT(convert_int_rtn(y));
    PUT(convert_uchar_sat_rte(y));
    PUT(x < y | isnormal(x) << 1 | signbit(y) << 2);
    PUT(as_uint(v.xy > v.zw));
    PUT(as_uint(select(v.xy, -v.zw, as_short2(a))));
    PUT(as_uint(vload2(id, (global half *)in)));
    PUT_ROUGH(sqrt((half)(a % 9 * (a % 9))));
    PUT_ROUGH(exp2((half)(b % 6)));
}
#endif
