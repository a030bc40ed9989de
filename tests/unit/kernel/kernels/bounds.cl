#define GID get_global_id(0)
#define LID get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// 1024/64 buffer:4000 1000 => silent
// 1024/64 buffer:4000 1001 => bounds error
// 1024 buffer:3999 1000 => bounds error
// 4000000000/256 buffer:16000000000 4000000000 => silent
// 4000000000/256 buffer:15999999999 4000000000 => bounds error
// 64 null 0 => silent
// 64 null 1 => bounds error
// lint => silent
kernel void guarded(global int *a, uint n)
{
    if (GID < n)
        a[GID] = 0;
}

// 64 buffer buffer => bounds error
// 64 buffer:256:4 buffer => silent
kernel void left_neighbour(global const int *in, global int *out) { out[GID] = in[(long)GID - 1]; }

// 64 buffer:256 => silent
// 64 buffer:192 => bounds error
kernel void three_take_the_room_of_four(global uchar3 *a) { a[GID] = 1; }

// 64 buffer:192 => silent
// 64 buffer:191 => bounds error
kernel void packed_threes(global uchar *a) { vstore3((uchar3)1, GID, a); }

// 64 buffer:768 buffer => silent
kernel void spare_lane_past_the_end(global const float *in, global float *out)
{
    out[GID] = length(vload4(0, in + 3 * GID).xyz);
}

// 64/64 buffer local:256 => silent
// 64/64 buffer local:252 => bounds error
kernel void local_argument(global int *a, local int *tile) { tile[LID] = a[GID]; }

// 32/32 buffer => silent
// 64/64 buffer => bounds error
kernel void local_array(global int *a)
{
    local int tile[32];
    tile[LID] = a[GID];
}

// 8 buffer 4 => silent
// 8 buffer 5 => bounds error
kernel void private_array(global int *a, int n)
{
    int kept[4];
    for (int i = 0; i < n; i++)
        kept[i] = a[GID];
    a[GID] = kept[n / 2];
}

constant int weights[3] = {1, 2, 1};

// 3 buffer => silent
// 4 buffer => bounds error
kernel void constant_table(global int *a) { a[GID] = weights[GID]; }

// 64 buffer buffer:1024 => silent
// 64 buffer buffer:1020 => silent; open: bounds
kernel void masked_index(global int *a, global const int *table) { a[GID] = table[a[GID] & 255]; }

// 64 buffer buffer:256 => silent
// 64 buffer buffer:252 => silent; open: bounds
kernel void only_for_some_data(global const int *in, global int *out)
{
    if (in[GID])
        out[GID] = 1;
}

// 16x16 image:16x16 => silent
// 16x17 image:16x16 => bounds error
kernel void texels(write_only image2d_t out) { write_imagef(out, (int2)(GID, get_global_id(1)), 0); }

// 64 image:16x16 buffer => silent
kernel void sampled(read_only image2d_t in, global float4 *out)
{
    const sampler_t clamping = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    out[GID] = read_imagef(in, clamping, (int2)(GID, -1));
}

// 64/64 buffer:256 local:256 => silent
// 64/64 buffer:252 local:256 => bounds error
// 64/64 buffer:256 local:252 => bounds error
kernel void copied(global const int *in, local int *tile)
{
    event_t e = async_work_group_copy(tile, in, 64, 0);
    wait_group_events(1, &e);
}

// 64 read-only write-only 0 => silent
// 64 write-only buffer 0 => flags error
// 64 buffer read-only 0 => flags error
// 64 buffer write-only 1 => flags error
kernel void flagged(global const int *in, global int *out, int adds)
{
    out[GID] = in[GID] + (adds ? out[GID] : 0);
}

// 64 read-only => silent; open: flags
kernel void flagged_for_some_data(global int *a)
{
    if (a[GID] < 0)
        a[GID] = 0;
}

struct record {
    int counts[2], total, tail[1];
};

// 2 buffer => silent
// 3 buffer => bounds error
kernel void member_array(global struct record *record) { record->counts[GID] = 0; }

// 64 buffer => silent
kernel void array_that_ends_a_structure(global struct record *record) { record->tail[GID] = 0; }

// 64 buffer buffer => silent; open: bounds
kernel void loaded_member_index(global struct record *records, global uint *at)
{
    atomic_inc(&records->counts[at[GID] % 3]);
}

// 4/4 1 => silent
// 5/5 1 => bounds error
kernel void row(int y)
{
    local int tile[3][4];
    tile[y][get_local_id(0)] = 0;
}

// 16 image:16x16 buffer => silent
// 17 image:16x16 buffer => bounds error
kernel void sampled_without_addressing(read_only image2d_t in, global float4 *out)
{
    out[GID] = read_imagef(in, CLK_ADDRESS_NONE | CLK_FILTER_NEAREST, (int2)(GID, 0));
}
