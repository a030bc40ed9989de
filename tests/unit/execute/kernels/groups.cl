#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define GID get_global_id(0)
#define LID get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// 8/4 4 => silent
// 8/4 6 => divergence
// 6/4 8 => silent
kernel void returns_early(int limit)
{
    if (GID >= limit)
        return;
    SYNC;
}

// 4/4 [1,1,1,1] => silent
// 4/4 [1,1,2,1] => divergence
kernel void loaded_count(global int *rounds)
{
    for (int i = 0; i < rounds[GID]; i++)
        SYNC;
}

// 4/4 => divergence
kernel void two_barriers(void)
{
    if (LID % 2)
        SYNC;
    else
        SYNC;
}

// 4/4 => arguments
kernel void differing_flags(void) { barrier(LID ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); }

// 4/4 zeros:4 0 => out holds 2 2 2 2
// 4/4 zeros:4 1 => arguments
kernel void broadcasts(global int *out, int differs) { out[GID] = work_group_broadcast((int)GID, 2 + differs * LID / 3); }

// 2x2/2x2 zeros:1 => out holds 10
kernel void broadcasts_in_a_plane(global int *out)
{
    int value = work_group_broadcast((int)(LID + 10 * get_local_id(1)), 0, 1);
    if (!get_local_linear_id())
        *out = value;
}

// 3/3 [5,-2,4] zeros:24 => out holds 7 -2 5 3 0 2147483647 1 0 7 -2 5 3 5 5 1 0
kernel void group_functions(global int *in, global int8 *out)
{
    int x = in[GID];
    out[GID] = (int8)(work_group_reduce_add(x), work_group_reduce_min(x), work_group_reduce_max(x),
                      work_group_broadcast(work_group_scan_inclusive_add(x), 1),
                      work_group_scan_exclusive_add(x), work_group_scan_exclusive_min(x),
                      work_group_any(x < 0), work_group_all(x > 0));
}

// 2/2 [1.5,2.25] => a holds 3.75 3.75
kernel void sums_reals(global float *a) { a[GID] = work_group_reduce_add(a[GID]); }

// 6/6 zeros:6 sub=4 => out holds 6 6 6 6 9 9
kernel void sub_group_sums(global int *out) { out[GID] = sub_group_reduce_add((int)GID); }

// 6/6 zeros:6 sub=4 => out holds 2440 2441 2442 2443 12420 12421
kernel void sub_group_queries(global int *out)
{
    out[GID] = get_sub_group_id() * 10000 + get_num_sub_groups() * 1000 +
               get_max_sub_group_size() * 100 + get_sub_group_size() * 10 + get_sub_group_local_id();
}

// 4/4 zeros:4 => out holds 1 1 3 3
__attribute__((intel_reqd_sub_group_size(2)))
kernel void required_sub_group_size(global int *out) { out[GID] = sub_group_broadcast((int)GID, 1); }

// 4/4 zeros:24 sub=4 => out holds 1 2 1 10 1 0 0 2 2 10 0 4
kernel void shuffles(global int *out)
{
    int x = GID, *own = out + 6 * GID;
    own[0] = sub_group_shuffle_xor(x, 1);
    own[1] = sub_group_shuffle(x, 2);
    own[2] = intel_sub_group_shuffle_down(x, x + 4, 1);
    own[3] = sub_group_ballot(x % 2).x;
    own[4] = sub_group_elect();
    if (x % 2)
        own[5] = sub_group_non_uniform_reduce_add(x);
}

// 2/2 ramp:4 zeros:4 sub=2 => out holds 2 3 0 1
kernel void blocks(global uint *in, global uint *out) { intel_sub_group_block_write2(out, intel_sub_group_block_read2(in).yx); }

// 8/8 zeros:8 1 sub=4 => out holds 1 0 3 2 5 4 7 6
// 8/8 zeros:8 4 sub=4 => race tile lock-step
// 32/32 zeros:32 16 => race tile lock-step (guessed size)
kernel void sub_group_exchange(global int *out, int distance)
{
    local int tile[32];
    tile[LID] = LID;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[GID] = tile[LID ^ distance];
}

// 8/8 4 sub=4 => silent
// 8/8 3 sub=4 => divergence
kernel void some_sub_groups(int limit)
{
    if (LID < limit)
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    SYNC;
}

// 8/4 ramp:8 zeros:8 0 4 => out holds 3 2 1 0 7 6 5 4
// 8/4 ramp:9 zeros:8 1 4 => arguments
// 4/4 ramp:8 zeros:8 0 5 => bounds tile
// 8/4 ramp:7 zeros:8 0 4 => bounds in
kernel void stages(global int *in, global int *out, int shift, int count)
{
    local int tile[4];
    event_t copy = async_work_group_copy(tile, in + GID - LID + shift * LID / 3, count, 0);
    wait_group_events(1, &copy);
    out[GID] = tile[3 - LID];
}

// 2/2 ramp:6 zeros:4 => out holds 0 0 3 0
kernel void strides(global int *in, global int *out)
{
    local int tile[2];
    event_t copy = async_work_group_strided_copy(tile, in, 2, 3, 0);
    wait_group_events(1, &copy);
    copy = async_work_group_strided_copy(out, tile, 2, 2, 0);
    wait_group_events(1, &copy);
}

// 4/4 zeros:4 1 1 => out holds 0 1 2 3
// 4/4 zeros:4 1 0 => unwaited
// 4/4 zeros:4 0 1 => race tile no-barrier
kernel void stores_tile(global int *out, int meets, int waits)
{
    local int tile[4];
    tile[LID] = LID;
    if (meets)
        SYNC;
    event_t copy = async_work_group_copy(out, tile, 4, 0);
    if (waits)
        wait_group_events(1, &copy);
}

// 4/4 ramp:8 zeros:4 0 => out holds 4 5 6 7
// 4/4 ramp:8 zeros:4 1 => race high no-wait
kernel void waits_for_one(global int *in, global int *out, int is_separate)
{
    local int low[4], high[4];
    event_t first = async_work_group_copy(low, in, 4, 0), second;
    if (is_separate)
        second = async_work_group_copy(high, in + 4, 4, 0);
    else
        second = async_work_group_copy(high, in + 4, 4, first);
    wait_group_events(1, &first);
    SYNC;
    out[GID] = high[LID];
    wait_group_events(1, &second);
}

// 4/4 => event
kernel void waits_for_nothing(void)
{
    event_t never_set;
    wait_group_events(1, &never_set);
}
