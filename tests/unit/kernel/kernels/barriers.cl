#define GID get_global_id(0)
#define LID get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// 1024/64 1000 => divergence error
// 1024/64 960 => silent
// 1000/64 1000 => silent
// 1000/64 999 => divergence error
// 1024/1 1000 => silent
// 1024/64+8 960 => divergence error
// 1073741824/256 536870913 => divergence error
// 1024 1000 => divergence warning
// 1024 1024 => silent
// lint => silent; open: divergence
kernel void early_return(int n)
{
    if (GID >= n)
        return;
    SYNC;
}

// 64x64/8x8 64 60 => divergence error
// 64x64/8x4 64 60 => silent
kernel void early_return_2d(int width, int height)
{
    if (GID < width && get_global_id(1) < height)
        SYNC;
}

// 128/64 => divergence error
// lint => divergence warning
kernel void one_in_each_arm(void)
{
    if (LID & 1)
        SYNC;
    else
        SYNC;
}

// 128/32 => silent
// 128/64 => divergence error
// lint => divergence warning
kernel void first_warp_only(void)
{
    if (LID < 32)
        SYNC;
}

// 128/64 256 => silent
// 128/64 200 => divergence error
kernel void strided_loop(int n)
{
    for (int i = LID; i < n; i += get_local_size(0))
        SYNC;
}

// 128/64 => divergence error
kernel void skipped_by_continue(void)
{
    for (int reach = 32; reach; reach /= 2) {
        if (LID >= reach)
            continue;
        SYNC;
    }
}

// 4096/64 => silent
// 4096/128 => divergence error
kernel void by_global_id_in_blocks(void)
{
    if (GID / 64 % 3 == 0)
        SYNC;
}

// 128/64 => divergence error
kernel void through_a_flag(void)
{
    bool flags[2] = {false, false};
    if (LID == 5)
        flags[get_group_id(0)] = true;
    if (flags[get_num_groups(0) - 1])
        SYNC;
}

// 128/64 buffer => divergence warning; open: divergence
// 128/1 buffer => silent
// lint => divergence warning
kernel void own_count(global const int *counts)
{
    for (int i = 0; i < counts[GID]; i++)
        SYNC;
}

// 128/64 buffer => silent
// lint => silent
kernel void count_per_group(global const int *counts)
{
    for (int i = 0; i < counts[get_group_id(0)]; i++)
        SYNC;
}

// 64x8/64x1 buffer => silent; open: divergence
// 64x8/32x2 buffer => divergence warning; open: divergence
kernel void count_per_row(global const int *counts)
{
    for (int i = 0; i < counts[get_global_id(1)]; i++)
        SYNC;
}

// 256/64 buffer 256 => silent; open: divergence
// 256/64 buffer 200 => divergence warning
kernel void guard_and_group_count(global const int *counts, int n)
{
    if (GID >= n)
        return;
    for (int i = 0; i < counts[GID / 64]; i++)
        SYNC;
}

// 128/64 buffer 0 => silent
// 128/64 buffer 1 => divergence warning; open: divergence
kernel void unreached(global const int *in, int mode)
{
    if (mode && in[GID])
        SYNC;
}

// 128/64 buffer => divergence warning; open: divergence
kernel void on_atomic_result(global int *count)
{
    if (atomic_inc(count) < 64)
        SYNC;
}

// 128/64 buffer buffer => silent; open: bounds
kernel void after_varying_loop(global const int *in, global int *out)
{
    int i = 0;
    while (in[GID + i])
        i++;
    SYNC;
    out[GID] = i;
}

// 128/64 buffer => divergence warning; open: divergence bounds
kernel void count_left_by_varying_loop(global const int *in)
{
    int i = 0;
    while (in[GID + i])
        i++;
    while (i--)
        SYNC;
}

// 128/64 buffer local => divergence error
kernel void copy_by_one(global const int *in, local int *tile)
{
    if (LID == 0) {
        event_t e = async_work_group_copy(tile, in, 64, 0);
        wait_group_events(1, &e);
    }
}

// 128/64 => divergence warning, spin warning; open: divergence race unwritten
// lint => divergence warning, spin warning
kernel void inside_lock_loop(void)
{
    local volatile int lock, sum;
    for (bool added = false; !added;) {
        if (atomic_cmpxchg(&lock, 0, 1) == 0) {
            sum += 1;
            added = true;
            atomic_xchg(&lock, 0);
        }
        SYNC;
    }
}

// 4096/64 1000.0 => divergence error; open: divergence
// 4096/64 1024.0 => silent
kernel void guard_on_a_float(float limit)
{
    if (GID >= limit)
        return;
    SYNC;
}

// 128/64 => divergence warning
kernel void in_different_turns(void)
{
    for (int i = 0; i < 2; i++)
        if (i == LID % 2)
            SYNC;
}

// 128/64 => silent
kernel void in_the_first_of_several_turns(void)
{
    for (int row = 0; row < 3; row++)
        for (int i = 0; i <= LID; i++)
            if (i == 0)
                SYNC;
}
