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

// 64 buffer buffer => silent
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

// 100000 buffer => race error
// 131072/128 buffer => race error
kernel void reverse_in_place(global int *a) { a[GID] = a[get_global_size(0) - 1 - GID]; }

// 131072/128 buffer => race error
kernel void fold_in_place(global int *a) { a[GID] += a[(GID + 65536) % 131072]; }

// 64x64/8x8 buffer 64 => silent
// 64x64/8x8 buffer 63 => race error
// 64x64 buffer 63 => race error
kernel void wrong_pitch(global int *a, int pitch) { a[get_global_id(1) * pitch + GID] += 1; }

// 64x4/8x1 buffer => race error
kernel void forgot_second_dimension(global int *a) { a[GID] *= 2; }

// 131072/32 buffer buffer 131070 => race warning
kernel void last_tile_shifted(global const int *in, global int *out, uint n)
{
    uint i = min((uint)get_group_id(0) * 32, n - 32) + LID;
    out[i] = in[i];
}

// 128/64 buffer local => race error
// 128 buffer local => silent, unchecked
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

// 128/64 buffer => race error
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

// 128/64 buffer local => race error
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

// 128/64 buffer buffer => silent
kernel void barrier_on_shared_data(global const int *mode, global int *a)
{
    local int tile[64];
    tile[LID] = 1;
    if (*mode)
        SYNC;
    a[GID] = tile[63 - LID];
}

// 64/64 buffer 100000000 => silent, unchecked
kernel void long_running(global int *a, int n)
{
    for (int i = 0; i < n; i++)
        a[GID] += i;
}
