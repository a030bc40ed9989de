#define GID get_global_id(0)
#define LID get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// 1073741824/256 buffer:4294967296 1073741824 => silent
// 65536/256 buffer:4194304 1048576 => silent
kernel void grid_stride(global int *a, uint n)
{
    for (size_t i = GID; i < n; i += get_global_size(0))
        a[i] += 1;
}

// 1048576/256 buffer:4194304 0 => silent
// 1048576/256 buffer:4194304 1 => race error; open: race
kernel void one_group_in_the_middle_reaches_over(global int *a, int by)
{
    a[GID + (get_group_id(0) == 1234 ? by : 0)] += 1;
}

// 1000003 buffer:99000000 buffer:99000000 => silent
// 1048576/256 buffer:99000000 same => race error; open: race
kernel void strides_that_meet_far_apart(global const int *in, global int *out) { out[7 * GID + 300001] = in[11 * GID]; }

// 1048576/256 buffer:8388608 => silent
kernel void even_from_odd(global int *a) { a[2 * GID] = a[(2 * GID + 7) % 2097152]; }

// 1048576/256 buffer:4194304 buffer 1048576 => silent
// 1048576/256 buffer:4194304 buffer 1048000 => silent; open: unwritten
kernel void tree(global const int *in, global int *out, uint n)
{
    local int part[256];
    if (GID < n)
        part[LID] = in[GID];
    for (uint reach = 128; reach; reach /= 2) {
        SYNC;
        if (LID < reach)
            part[LID] += part[LID + reach];
    }
    if (LID == 0)
        out[get_group_id(0)] = part[0];
}

// 1048576/256 buffer:4194304 buffer:4194304 1048001 => silent
kernel void halo(global const int *in, global int *out, uint n)
{
    local int row[257];
    if (LID == 0)
        row[256] = 0;
    row[LID] = GID < n ? in[GID] : 0;
    SYNC;
    out[GID] = row[LID] + row[LID + 1];
}

// 64/64 buffer 1 => silent
// 64/64 buffer 2 => race error
// 64/64 buffer 0 => race error
kernel void local_fence(global int *a, int flags)
{
    local int tile[64];
    tile[LID] = a[GID];
    barrier(flags);
    a[GID] = tile[63 - LID];
}

// 64/64 buffer buffer 2 => silent
// 64/64 buffer buffer 3 => silent
// 64/64 buffer buffer 1 => race error
kernel void global_fence(global int *a, global int *out, int flags)
{
    a[GID] = 1;
    barrier(flags);
    out[GID] = a[GID ^ 1];
}

// 64/64 buffer buffer => race warning
kernel void fence_beside_the_barrier(global int *a, global int *out)
{
    a[GID] = 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    SYNC;
    out[GID] = a[GID ^ 1];
}

// 64 buffer 1 => silent
// 64 buffer 0 => silent; open: unwritten
kernel void variable_set_in_a_branch(global int *a, int sets)
{
    int value;
    if (sets)
        value = 5;
    a[GID] += value;
}

// 64 buffer 40 => silent
kernel void variable_used_under_the_same_guard(global int *a, int n)
{
    int value;
    if (GID < n)
        value = a[GID];
    SYNC;
    if (GID < n)
        a[GID] = value + 1;
}

// 64 buffer => silent
kernel void unset_lane_is_not_used(global float *a)
{
    float4 v;
    v.xyz = a[GID];
    a[GID] = (v * 2).y;
}

// 64 buffer 4 => silent
// 64 buffer 3 => silent; open: unwritten
kernel void array_filled_in_part(global int *a, int n)
{
    int sums[4];
    for (int i = 0; i < n; i++)
        sums[i] = 0;
    for (int i = 0; i < 4; i++)
        a[GID] += sums[i];
}

// 128/64 buffer local 1 => silent
// 128/64 buffer local 0 => copy error
// 128/64 buffer local 2 => copy warning
kernel void waits(global const int *in, local int *tile, int times)
{
    event_t e = async_work_group_copy(tile, in, 64, 0);
    for (int i = 0; i < times; i++)
        wait_group_events(1, &e);
}

// 128/64 buffer buffer local 0 => silent
// 128/64 buffer buffer local 64 => race error; open: race unwritten
kernel void two_copies(global const int *in, global int *out, local int *tile, int at)
{
    event_t low = async_work_group_copy(tile, in, 64, 0);
    event_t high = async_work_group_copy(tile + 64, in + 64, 64, 0);
    wait_group_events(1, &low);
    out[GID] = tile[at + LID];
    wait_group_events(1, &high);
}

// 128/64 buffer buffer local => silent
kernel void one_event_for_two_copies(global const int *in, global int *out, local int *tile)
{
    event_t e = async_work_group_copy(tile, in, 64, 0);
    async_work_group_copy(tile + 64, in + 64, 64, e);
    wait_group_events(1, &e);
    out[GID] = tile[64 + LID];
}

// 128/64 buffer local 0 => silent
// 128/64 buffer local 1 => divergence error
kernel void source_of_a_copy(global const int *in, local int *tile, int step)
{
    event_t e = async_work_group_copy(tile, in + GID - LID + step * LID, 32, 0);
    wait_group_events(1, &e);
}

// 64 buffer 0 => silent
// 64 buffer 1 => spin warning
// lint => spin warning
kernel void waits_if_asked(global int *flag, int is_asked)
{
    while (is_asked && !atomic_or(flag, 0)) {}
}

// 2/2 buffer local => divergence error, copy error
kernel void each_waits_for_another_copy(global const int *in, local int *tile)
{
    event_t e[2] = {async_work_group_copy(tile, in, 1, 0), async_work_group_copy(tile + 1, in, 1, 0)};
    wait_group_events(1, e + LID);
}
