#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define GID get_global_id(0)
#define LID get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// 64 buffer => race error
// 1 buffer => silent
// lint => silent
kernel void all_store_ids(global int *a) { a[0] = GID; }

// 64 buffer 0.5 => race error
// 64 buffer 0.0 => race warning
kernel void all_store_floats(global float *a, float scale) { a[0] = GID * scale; }

// 64 buffer => race warning
kernel void all_store_one_value(global int *a) { a[0] = 7; }

// 64 buffer buffer => race warning
kernel void all_store_data(global int *in, global int *a) { a[0] = in[GID]; }

// 64 buffer buffer => silent; open: race
kernel void some_raise_a_flag(global int *in, global int *a)
{
    if (in[GID])
        a[0] = 1;
}

// 64/64 buffer => race warning
kernel void all_store_then_read(global int *a)
{
    local int shared;
    shared = 5;
    a[GID] = shared;
}

// 64 buffer buffer => race error
kernel void lost_update(global int *in, global int *sum) { *sum += in[GID]; }

// 256/64 buffer => race error
// 64/64 buffer => silent
kernel void every_leader_adds(global int *sum)
{
    if (LID == 0)
        *sum += 1;
}

// 256/64 buffer => race error
// 64/64 buffer => silent
// 256 buffer => race warning
kernel void rotate_in_place(global int *a)
{
    int next = a[(GID + 1) % get_global_size(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);
    a[GID] = next;
}

// 64 buffer buffer 1 => silent
// 64 buffer buffer 2 => silent
// 64 buffer same 0 => silent
// 64 buffer same 1 => race error
// 64 buffer same:4 1 => silent
// 64 buffer same:1024 1 => silent
kernel void shift(global const int *in, global int *out, int by) { out[GID] = in[GID + by]; }

// 100000 buffer => race error; open: race
// 131072/128 buffer => race error; open: race
kernel void reverse_in_place(global int *a) { a[GID] = a[get_global_size(0) - 1 - GID]; }

// 131072/128 buffer => race error; open: race
kernel void fold_in_place(global int *a) { a[GID] += a[(GID + 65536) % 131072]; }

// 64x64/8x8 buffer 64 => silent
// 64x64/8x8 buffer 63 => race error
// 64x64 buffer 63 => race error
kernel void wrong_pitch(global int *a, int pitch) { a[get_global_id(1) * pitch + GID] += 1; }

// 64x4/8x1 buffer => race error
kernel void forgot_second_dimension(global int *a) { a[GID] *= 2; }

// 131072/32 buffer buffer 131070 => race warning; open: race
kernel void last_tile_shifted(global const int *in, global int *out, uint n)
{
    uint i = min((uint)get_group_id(0) * 32, n - 32) + LID;
    out[i] = in[i];
}

// 128/64 buffer local => race error
// 128 buffer local => silent; open: race bounds unwritten
kernel void reduce_without_barrier(global int *a, volatile local int *part)
{
    part[LID] = a[GID];
    SYNC;
    for (uint reach = get_local_size(0) / 2; reach; reach /= 2)
        if (LID < reach)
            part[LID] += part[LID + reach];
    a[GID] = part[LID];
}

// 128/64 buffer local => race error
kernel void scan_in_place(global int *a, local int *t)
{
    t[LID] = a[GID];
    for (uint reach = 1; reach < get_local_size(0); reach *= 2) {
        SYNC;
        if (LID >= reach)
            t[LID] += t[LID - reach];
    }
    a[GID] = t[LID];
}

// 128/64 buffer buffer 2 => race error
// 128/64 buffer buffer 1 => silent
kernel void tile_reused_too_early(global const int *in, global int *out, int tiles)
{
    local int tile[64];
    for (int t = 0; t < tiles; t++) {
        tile[LID] = in[64 * t + LID];
        SYNC;
        out[GID] += tile[63 - LID];
    }
}

// 128/64 buffer => race error
kernel void fence_is_no_barrier(global int *a)
{
    local int tile[64];
    tile[LID] = a[GID];
    mem_fence(CLK_LOCAL_MEM_FENCE);
    a[GID] = tile[63 - LID];
}

// 128/64 buffer => race error
kernel void counter_cleared_in_the_launch(global int *count)
{
    if (GID == 0)
        *count = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(count);
}

// 128/64 buffer => race error; open: unwritten
kernel void counter_read_too_early(global int *out)
{
    local int count;
    atomic_inc(&count);
    out[GID] = count;
}

// 128/64 buffer buffer => race warning
kernel void counter_peeked_at(volatile global int *count, global int *out)
{
    atomic_inc(count);
    out[GID] = *count;
}

// 128/64 buffer local => race error; open: race unwritten
kernel void copy_not_waited_for(global int *a, local int *tile)
{
    event_t e = async_work_group_copy(tile, a + 1024, 64, 0);
    a[GID] = tile[LID];
    wait_group_events(1, &e);
}

// 64 buffer => race error
kernel void overlapping_vectors(global int *a) { vstore4(vload4(0, a + 3 * GID) + 1, 0, a + 3 * GID); }

// 64 buffer => silent
kernel void neighbouring_bytes(global char *a) { a[GID] += 1; }

// 16x16 image:16x16 => race warning
kernel void one_texel_per_row(write_only image2d_t out)
{
    write_imagef(out, (int2)(0, get_global_id(1)), (float4)(GID));
}

// 128/64 buffer buffer => silent; open: race unwritten
kernel void barrier_on_shared_data(global const int *mode, global int *a)
{
    local int tile[64];
    tile[LID] = 1;
    if (*mode)
        SYNC;
    a[GID] = tile[63 - LID];
}

// 64/64 buffer 100000000 => silent; open: race bounds
kernel void long_running(global int *a, int n)
{
    for (int i = 0; i < n; i++)
        a[GID] += i;
}

// 1024x1024/16x16 buffer:4194304 buffer:4194304 1024 => silent
// 1024x1024/16x16 buffer:4194304 buffer:4194304 1023 => race error; open: race
kernel void stored_after_a_long_loop(global const float *in, global float *out, int pitch)
{
    local float tile[16][16];
    float sum = 0;
    for (int at = 0; at < 4096; at += 16) {
        tile[get_local_id(1)][LID] = in[at + LID];
        SYNC;
        for (int k = 0; k < 16; k++)
            sum += tile[k][LID];
        SYNC;
    }
    out[get_global_id(1) * pitch + GID] += sum;
}

// 1024/256 buffer 150000 => race error; open: race
// 256/256 buffer 50000 => silent
kernel void every_group_does_it_all(global float *a, int n)
{
    for (int i = LID; i < n; i += get_local_size(0))
        a[i] += 1;
}

// 8192/1024 buffer => silent
kernel void first_sums_up(global float *a)
{
    local float tile[1024];
    tile[LID] = a[GID];
    SYNC;
    for (int i = 1; LID == 0 && i < 1024; i++)
        a[GID] += tile[i];
}

// 8192/8192 buffer => race error
// 16384/16384 buffer => race error; open: race
kernel void in_a_large_group(global int *a) { a[GID] = GID ? 0 : a[8000]; }

// 100000/250 buffer => race error; open: race
// 65500/250 buffer => silent
kernel void index_wraps_round(global int *a) { a[(ushort)GID] += 1; }

// 1048576/256 buffer 300000 => race error; open: race
// 1048576/256 buffer 7 => silent
kernel void two_far_apart(global int *a, int other)
{
    if (GID == 7 || GID == other)
        a[0] += 1;
}

// 64 buffer => silent
kernel void uses_other_lanes(global float4 *a)
{
    float4 apart = (a[(GID + 1) % 64] - a[GID]) * 2 + 1;
    a[GID].w = length(apart.xyz);
}

// 64 buffer => race error
kernel void uses_the_same_lane(global float4 *a)
{
    float4 apart = (a[(GID + 1) % 64] - a[GID]).wzyx * 2;
    a[GID].w = apart.x;
}

// 64 buffer => silent
kernel void loads_a_spare_lane(global float *a) { vstore3(vload4(0, a + 3 * GID).xyz * 2, GID, a); }

void add_float(volatile global float *sum, float more)
{
    int old;
    do
        old = as_int(*sum);
    while (atomic_cmpxchg((volatile global int *)sum, old, as_int(as_float(old) + more)) != old);
}

// 128/64 buffer buffer 0 => race error; open: race
// 128/64 buffer buffer 1 => silent
kernel void after_a_retry_loop(global float *sum, global float *a, int has_barrier)
{
    local float tile[64];
    add_float(sum, a[GID]);
    tile[LID] = a[GID];
    if (has_barrier)
        SYNC;
    a[GID] = tile[63 - LID];
}

// 128/64 buffer buffer => spin warning; open: race
kernel void under_a_lock_in_one_bit(global int *word, global int *sum)
{
    int old;
    do
        old = atomic_or(word, 0) & ~1;
    while (atomic_cmpxchg(word, old, old | 1) != old);
    *sum += 1;
    atomic_and(word, ~1);
}

// 128/64 buffer buffer => spin warning; open: race
kernel void under_a_lock_that_is_tested_first(global int *word, global int *sum)
{
    for (;;) {
        int old = atomic_or(word, 0);
        if (old)
            continue;
        if (atomic_cmpxchg(word, old, 1) == old)
            break;
    }
    *sum += 1;
    atomic_xchg(word, 0);
}

// 128/64 buffer buffer => silent; open: race
kernel void histogram_without_atomics(global const uchar *in, global int *bins) { bins[in[GID]]++; }

// 128/64 buffer buffer => silent
kernel void scatter_within_own_row(global const int *in, global int *a)
{
    if (in[GID] > 0)
        a[GID * 8 + (in[GID] & 7)]++;
}

// 128/64 buffer buffer => race error; open: race bounds
kernel void possible_write_hides_no_race(global const int *in, global int *a)
{
    a[in[GID]] = 0;
    a[GID / 2] = GID;
}

// 128/64 buffer local => race error; open: race unwritten
kernel void barrier_is_no_wait(global int *a, local int *tile)
{
    event_t e = async_work_group_copy(tile, a + 1024, 64, 0);
    SYNC;
    a[GID] = tile[LID];
    wait_group_events(1, &e);
}

// 128/64 buffer buffer local => silent
kernel void copies_ahead(global const int *in, global int *out, local int *tiles)
{
    event_t e = async_work_group_copy(tiles, in, 64, 0);
    for (int k = 0; k < 4; k++) {
        wait_group_events(1, &e);
        e = async_work_group_copy(tiles + 64 * (~k & 1), in + 64 * (k + 1), 64, 0);
        out[GID] += tiles[64 * (k & 1) + 63 - LID];
        SYNC;
    }
    wait_group_events(1, &e);
}

void add_pair(volatile global float2 *sum, float more)
{
    union { ulong bits; float2 pair; } seen, before, after;
    seen.pair = *sum;
    do {
        before.pair = seen.pair;
        after.pair = before.pair + more;
        seen.bits = atom_cmpxchg((volatile global ulong *)sum, before.bits, after.bits);
    } while (seen.bits != before.bits);
}

// 128/64 buffer buffer buffer => race error; open: race
kernel void after_retries_through_a_union(global float2 *sum, global const int *count, global int *a)
{
    for (int i = 0; i < *count; i++)
        add_pair(sum, i);
    *a += 1;
}

// 64/64 buffer => race error; open: race unwritten
kernel void after_rounds_between_barriers(global int *a)
{
    volatile local int left;
    do {
        SYNC;
        if (LID == 0)
            left = a[1]--;
        SYNC;
    } while (left);
    *a += 1;
}

// 64 buffer => race error
kernel void value_is_never_used(global int *a)
{
    int unused = a[GID ^ 1];
    a[GID] = 0;
}
