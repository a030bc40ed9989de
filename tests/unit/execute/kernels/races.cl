#define GID get_global_id(0)
#define LID get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// 4/4 [3,2,1,0] zeros:4 => out holds 3 2 1 0
// 4/4 [3,2,3,0] zeros:4 => race out no-barrier
// 4/2 [3,2,3,0] zeros:4 => race out other-group
kernel void scatter(global int *index, global int *out) { out[index[GID]] = GID; }

// 4/4 zeros:1 => race flag no-barrier (same value)
kernel void one_value(global int *flag) { *flag = 1; }

// 4/4 zeros:1 => race flag no-barrier
kernel void one_value_but_the_last(global int *flag) { *flag = GID == 3; }

// 4/4 ramp:5 zeros:5 => silent
// 4/4 ramp:5 same:0 => race out no-barrier
// 4/4 ramp:10 part:0:5:5 => silent
// 4/4 ramp:10 part:0:4:5 => race in no-barrier
kernel void shift(global int *in, global int *out) { out[GID] = in[GID + 1]; }

// 4/4 zeros:4 1 => out holds 1 0 3 2
// 4/4 zeros:4 2 => race tile no-fence
// 4/4 zeros:4 0 => race tile no-fence
kernel void local_exchange(global int *out, int flags)
{
    local int tile[4];
    tile[LID] = LID;
    barrier(flags);
    out[GID] = tile[LID ^ 1];
}

// 4/4 zeros:4 zeros:4 2 => out holds 1 0 3 2
// 4/4 zeros:4 zeros:4 1 => race stage no-fence
// 4/1 zeros:4 zeros:4 2 => race stage other-group
kernel void global_exchange(global int *stage, global int *out, int flags)
{
    stage[GID] = GID;
    barrier(flags);
    out[GID] = stage[GID ^ 1];
}

// 4/4 zeros:4 zeros:4 => out holds 1 0 3 2
kernel void fence_then_barrier(global int *stage, global int *out)
{
    stage[GID] = GID;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    SYNC;
    out[GID] = stage[GID ^ 1];
}

// 4/4 zeros:4 => race tile no-barrier
kernel void fence_is_no_barrier(global int *out)
{
    local int tile[4];
    tile[LID] = LID;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    out[GID] = tile[LID ^ 1] + 1;
}

// 8/4 zeros:8 1 => silent
// 8/4 zeros:8 0 => race tile no-barrier
kernel void next_turn(global int *out, int waits)
{
    local int tile[4];
    for (int turn = 0; turn < 2; turn++) {
        tile[LID] = turn;
        SYNC;
        out[GID] += tile[LID ^ 1];
        if (waits)
            SYNC;
    }
}

// 4/4 zeros:1 => race part lock-step
kernel void lock_step(global int *out)
{
    volatile local int part[8];
    part[LID] = part[LID + 4] = 1;
    SYNC;
    for (int reach = 2; reach; reach /= 2)
        part[LID] += part[LID + reach];
}

// 4/4 zeros:2 => race a no-barrier
// 4/1 zeros:2 => race a other-group
kernel void last_reader_writes(global int *a)
{
    int seen = a[0];
    if (GID == 3)
        a[0] = seen + 1;
}

// 8/4 zeros:2 => race a other-group
kernel void reader_in_an_earlier_group(global int *a)
{
    int seen = a[0];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (GID == 7)
        a[0] = seen + 1;
}

// 8/8 zeros:2 => a writes 0..7
kernel void neighbouring_bytes(global uchar *a) { a[GID] = GID; }

// 2/2 zeros:2 => race a no-barrier
kernel void overlapping_words(global uchar *a) { *(global uint *)(a + 3 * GID) = GID + 1; }

// 2/2 zeros:3 => a writes 1..8
kernel void misaligned_words(global uchar *a) { *(global uint *)(a + 1 + 4 * GID) = GID + 1; }

// 2/2 zeros:4 => a holds 1 2 0 0
kernel void own_lanes(global int4 *a)
{
    if (GID)
        a->y = 2;
    else
        a->x = 1;
}

// 64/8 zeros:2 => a holds 64 63
// 64/8 zeros:2 => a updates 0..7
kernel void atomics(global int *a)
{
    atomic_inc(a);
    atomic_max(a + 1, (int)GID);
}

// 4/4 zeros:1 zeros:4 => race counter no-barrier
kernel void reads_a_counter(global int *counter, global int *out)
{
    out[GID] = *counter;
    atomic_inc(counter);
}

// 4/4 zeros:1 1 => out holds 4
// 4/4 zeros:1 0 => race bin no-barrier
kernel void clears_a_counter(global int *out, int waits)
{
    local int bin;
    if (LID == 0)
        bin = 0;
    if (waits)
        SYNC;
    atomic_inc(&bin);
    SYNC;
    if (LID == 0)
        *out = bin;
}

// 8/4 zeros:1 => race counter other-group
// 4/4 zeros:1 => counter holds 4
kernel void first_group_clears(global int *counter)
{
    if (GID == 0)
        *counter = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(counter);
}

// 8/4 zeros:9 => list holds 8 0 1 2
kernel void appends(global int *list) { list[1 + atomic_inc(list)] = GID; }

// 8/4 zeros:2 => sums holds 2.00 2.00
kernel void adds_floats(global float *sums)
{
    union { uint bits; float real; } old, sum;
    do {
        old.real = sums[GID % 2];
        sum.real = old.real + 0.5f;
    } while (atomic_cmpxchg((global uint *)&sums[GID % 2], old.bits, sum.bits) != old.bits);
}

// 4/4 zeros:4/2x2 => race image no-barrier
kernel void one_texel(write_only image2d_t image) { write_imagef(image, (int2)0, GID / 4.0f); }

// 400000/64 zeros:400000 0 => a writes 0..1599999
// 400000/64 zeros:400000 1 => race a other-group
kernel void first_and_last_group(global int *a, int wraps) { a[GID == 399999 && wraps ? 200000 : GID] = GID; }

// 400000/64 zeros:2 => a holds 400000
kernel void counts_on_all_threads(global int *a) { atomic_inc(a); }
