#define GID get_global_id(0)
#define LID get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// 4 unset:4 zeros:4 => unset in
// 4 ramp:4 unset:6 => out leaves nothing
// 4 absent:4 zeros:4 => unchecked: the kernel reads 'in', whose contents were not captured
// 4 ramp:4 absent:4 => out holds 1 2 3 4
kernel void adds(global int *in, global int *out) { out[GID] = in[GID] + 1; }

// 2 unset:2 zeros:4 => out leaves 0..7
kernel void copies(global float *in, global float *out) { out[GID] = in[GID]; }

// 4 unset:4 zeros:4 => unset in
kernel void branches(global int *in, global int *out)
{
    if (in[GID])
        out[GID] = 1;
}

// 4 unset:4 zeros:4 => unset in
kernel void addresses(global int *in, global int *out) { out[in[GID]] = GID; }

// 1 unset:1 0.0 => unset a
kernel void scales_by_zero(global float *a, float weight) { *a = 1 + weight * *a; }

// 1 unset:1 0 => a holds 1
// 1 unset:1 2 => unset a
kernel void masks(global int *a, int mask) { *a = 1 + (*a & mask); }

// 1 unset:1 [0] => a holds 1
// 1 unset:1 [1] => unset a
// 1 unset:1 same:0 => unset a
kernel void loaded_mask(global int *a, global int *mask) { *a = 1 + (*a & *mask) + *mask * *a; }

// 4 unset:4 => a holds 1 1 1 1
kernel void writes_first(global int *a)
{
    a[GID] = 0;
    a[GID]++;
}

// 1 unset:1 zeros:1 0 => out holds 5
// 1 unset:1 zeros:1 1 => unset in
kernel void selects(global int *in, global int *out, int takes) { *out = select(4, *in, takes) + 1; }

// 1 unset:4 zeros:4 => out holds 1 1 1 1
kernel void vector_choice(global int4 *in, global int4 *out)
{
    int4 no = *out;
    *out = (no != 0 ? *in : no) + 1;
}

// 1 zeros:1 1 => silent
// 1 zeros:1 0 => unset value
kernel void plain_variable(global int *out, int sets)
{
    int value;
    if (sets)
        value = 1;
    *out = 2 * value;
}

static void maybe_set(int *value, int sets)
{
    if (sets)
        *value = 1;
}

// 1 zeros:1 1 => out holds 2
// 1 zeros:1 0 => unset value
kernel void set_by_helper(global int *out, int sets)
{
    int value;
    maybe_set(&value, sets);
    *out = 2 * value;
}

// 1 zeros:1 => unset k
kernel void counter_without_start(global int *out)
{
    int sums[4];
    for (int k; k < 4; k++)
        sums[k] = 0;
    *out = sums[0] * 0;
}

// 1 zeros:1 1 => out holds 8
// 1 zeros:1 2 => unset own
kernel void private_array(global int *out, int at)
{
    int own[4];
    own[0] = own[1] = 7;
    *out = own[at] + 1;
}

// 2 zeros:2 => unset own
kernel void not_inherited(global int *out)
{
    int own[2];
    if (GID == 0)
        own[0] = 1;
    out[GID] = own[out[GID]] + 1;
}

// 4/4 zeros:4 4 => out holds 4
// 4/4 zeros:4 3 => unset tile
// 8/4 zeros:4 7 => unset tile
kernel void local_sum(global int *out, int count)
{
    local int tile[4];
    if (GID < count)
        tile[LID] = 1;
    SYNC;
    if (LID == 0)
        out[get_group_id(0)] = tile[0] + tile[1] + tile[2] + tile[3];
}

// 4/4 zeros:4 => out holds 2 2 2 0
kernel void spare_slot_is_computed(global int *out)
{
    local int tile[4], doubled[4];
    if (LID < 3)
        tile[LID] = 1;
    doubled[LID] = 2 * tile[LID];
    if (LID < 3)
        out[LID] = doubled[LID];
}

typedef struct { char tag; int value; } padded;

// 1 unset:2 => out leaves 1..3
kernel void padding(global padded *out)
{
    padded own;
    own.tag = 1;
    own.value = 2;
    *out = own;
}

// 1 zeros:4 0 => out leaves 8..15
// 1 zeros:4 1 => out holds 2.00 2.00 0.00 0.00
// 1 zeros:4 2 => unset v
kernel void spare_lanes(global float4 *out, int way)
{
    float4 v;
    v.xy = 1;
    if (way == 0)
        *out = v;
    else if (way == 1)
        out->xy = (v * 2).xy;
    else
        *out = v * 2;
}

// 1 zeros:1 => out holds 2
kernel void lanes_one_by_one(global int *out)
{
    int4 v;
    v.x = 1;
    v.y = 1;
    *out = (v + v).y;
}

// 1 zeros:1 => unset v
kernel void wrong_lane(global int *out)
{
    int4 v;
    v.x = 1;
    *out = (v + v).y;
}

// 1 unset:4 zeros:1 => out holds 3
kernel void triple(global int3 *a, global int *out)
{
    vstore3((int3)1, 0, (global int *)a);
    *out = a->x + a->y + a->z;
}

// 1 unset:1 zeros:1 => out holds 9
kernel void byte_of_a_word(global uchar *a, global int *out)
{
    a[0] = 9;
    *out = *(global uint *)a & 255;
}

// 1 zeros:1 => out holds 5
kernel void sets_bits(global int *out)
{
    uint word;
    word = (word & ~15) | 5;
    *out = word & 15;
}

// 4 unset:1 => unset counter
kernel void counts(global int *counter) { atomic_inc(counter); }

// 1 unset:2 => flag leaves nothing
kernel void exchanges(global int *flag) { atomic_xchg(flag, 1); }

// 4/4 zeros:4 => unset bin
kernel void local_bins(global int *out)
{
    local int bin;
    atomic_inc(&bin);
    SYNC;
    out[LID] = bin;
}

// 1 unset:1 => unset in
kernel void prints(global int *in) { printf("%d", *in); }

// 1 unset:4/2x2 zeros:1 => unset image
kernel void texel(read_only image2d_t image, global float *out) { *out = read_imagef(image, (int2)0).x + 1; }

// 4/4 unset:4 zeros:4 => unset in
kernel void through_local_memory(global int *in, global int *out)
{
    local int tile[4];
    tile[LID] = in[LID];
    SYNC;
    out[LID] = tile[3 - LID] + 1;
}

// 1 unset:1 3 => unset mask
kernel void adds_a_bit(global int *mask, int bit) { *mask |= 1 << bit; }

// 1 [1,2,3,4] => in holds 16909060
kernel void shifts_bytes_in(global int *in)
{
    uint word;
    for (int i = 0; i < 4; i++)
        word = word << 8 | in[i];
    *in = word;
}

// 1 [9] => in holds 0
// 1 [1] => unset found
kernel void flag_without_start(global int *in)
{
    bool found;
    found |= *in > 5;
    if (found)
        *in = 0;
}

// 1 zeros:8 => unset v
kernel void fraction_of_a_lane(global float4 *out)
{
    float4 v;
    v.xzw = 4.2f;
    out[1] = fract(v, out);
}

// 4 [1,0,0,1] zeros:4 => out leaves 4..11
kernel void chosen_by_data(global int *in, global int *out)
{
    int value;
    if (in[GID])
        value = 1;
    out[GID] = value;
}

// 4 [1.0,0.0,0.0,1.0] zeros:4 => out leaves nothing
kernel void chosen_by_rounding(global float *in, global int *out)
{
    int value;
    if (in[GID] * 0.1f + 1 > 1)
        value = 1;
    out[GID] = value;
}
