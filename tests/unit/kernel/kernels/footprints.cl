#define GID get_global_id(0)
#define LID get_local_id(0)

// 256 buffer => a: reads 1024 in 0..1023, writes 1024 in 0..1023
// 256/64+256 buffer => a: reads 1024 in 1024..2047, writes 1024 in 1024..2047
// 250/64 buffer => a: reads 1000 in 0..999, writes 1000 in 0..999
// 256 buffer:100 => a: reads all, writes all
kernel void bump(global int *a) { a[GID] += 1; }

// 256 buffer 1 => a: writes 1024 in 4..2047
// 256 buffer:102 1 => a: writes 50 in 4..101
// 256 buffer -3 => a: writes 1016 in 4..2031
// 256 buffer:4096:64 -3 => a: writes 1024 in 52..2095
kernel void every_other(global int *a, int phase) { a[2 * (int)GID + phase] = 1; }

// 1024/64 buffer 10 1000 => a: writes 4000 in 40..4039
// 1024/64 buffer 10 0 => a: nothing
kernel void guarded(global int *a, int start, int count)
{
    int i = GID;
    if (i < count)
        a[start + i] = 1;
}

// 8x4/4x2 buffer 100 3,2 => a: writes 128 in 812..2043
kernel void tile(global int *a, int pitch, int2 corner)
{
    a[mad24(corner.y + (int)get_global_id(1), pitch, corner.x + (int)GID)] = 1;
}

// 100000/250 buffer 1000 2000 => a: writes 100000 in 0..198999
kernel void rows_by_division(global char *a, int width, int pitch)
{
    a[GID / width * pitch + GID % width] = 1;
}

// 64/16 buffer 1000 => a: writes 4000 in 0..3999
kernel void grid_stride(global int *a, uint n)
{
    for (uint i = GID; i < n; i += get_global_size(0))
        a[i] = 0;
}

// 100 buffer => a: writes 400 in 0..399
// 100 buffer => silent
kernel void index_by_hand(global int *a)
{
    int i = get_group_id(0) * get_local_size(0) + LID;
    a[i] = i;
}

// 100 buffer => a: may write all
// 100/10 buffer => a: writes 40 in 0..39
kernel void by_group(global int *a) { a[get_group_id(0)] = 0; }

// 64 buffer => a: writes 16 in 0..15
kernel __attribute__((reqd_work_group_size(16, 1, 1))) void required_size(global int *a)
{
    a[get_group_id(0)] = 0;
}

// 16 buffer buffer => index: reads 64 in 0..63
// 16 buffer buffer => out: may write all
kernel void scatter(global int *index, global int *out) { out[index[GID]] = 1; }

// 16 buffer buffer 512 => bins: may atomically read 1024 in 2048..3071, may atomically write 1024 in 2048..3071
kernel void bounded_scatter(global uchar *in, global int *bins, int base)
{
    atomic_inc(&bins[base + in[GID]]);
}

// 16 buffer buffer => out: may write 400 in 400..799
kernel void clamped_scatter(global int *in, global int *out) { out[clamp(in[GID], 100, 199)] = 1; }

// 16 buffer buffer => out: writes 64 in 4096..4159, may write 256 in 0..255
kernel void under_data(global int *in, global int *out)
{
    for (int k = 0; k < 4; k++) {
        if (in[GID + k] < 0)
            break;
        out[4 * GID + k] = 1;
    }
    out[1024 + GID] = 1;
}

// 16 buffer buffer => out: may write 64 in 0..63
kernel void after_data_return(global int *in, global int *out)
{
    if (in[GID])
        return;
    out[GID] = 1;
}

// 1 buffer => a: reads 4 in 0..3, may read 1048572 in 4..1048575
kernel void chase(global int *a)
{
    for (int at = 0; at >= 0;)
        at = a[at];
}

// 4 buffer buffer 0 => a: writes 16 in 0..15
// 4 buffer buffer 0 => b: nothing
// 4 buffer buffer 3 => b: writes 16 in 0..15
kernel void swapped(global int *a, global int *b, int turns)
{
    for (int i = 0; i < turns; i++) {
        global int *other = a;
        a = b;
        b = other;
    }
    a[GID] = 0;
}

// 4 buffer null => a: writes 16 in 0..15
// 4 buffer buffer => a: nothing
kernel void optional(global int *a, global int *b) { (b ? b : a)[GID] = 0; }

// 1 buffer 10 => a: writes 40 in 0..39
kernel void pointer_walk(global int *a, int n)
{
    for (global int *end = a + n; a < end; a++)
        *a = 0;
}

// 4 buffer => a: writes 16 in 8..23
kernel void through_integer(global int *a) { ((global int *)((ulong)a + 8))[GID] = 0; }

// 4 buffer => a: may write all
kernel void aligned_by_hand(global int *a) { ((global int *)((ulong)a & ~63UL))[GID] = 0; }

// 4 buffer buffer buffer => b: may write all
kernel void pointer_table(global int *a, global int *b, global int *which)
{
    global int *both[2] = {a, b};
    both[which[0] & 1][GID] = 0;
}

typedef struct {
    int first, step;
    int extra[3];
} plan;

// 4 buffer 10,2,0,0,100 2 => a: writes 16 in 440..467
kernel void by_value(global int *a, plan p, int k) { a[p.first + p.step * GID + p.extra[k]] = 0; }

// 4 buffer => a: writes 80 in 0..79
kernel void whole_structures(global plan *a)
{
    plan p = {0};
    a[GID] = p;
}

constant int offsets[] = {0, 10, 20, 40};

// 4 buffer => a: writes 16 in 0..163
kernel void from_table(global int *a) { a[offsets[GID]] = 0; }

// 2 buffer 3 => a: writes 24 in 0..807
kernel void from_private_array(global int *a, int n)
{
    int at[8];
    for (int i = 0; i < n; i++)
        at[i] = 100 * i + GID;
    for (int i = 0; i < n; i++)
        a[at[i]] = 0;
}

// 1 buffer buffer 1 => a: may write all
kernel void from_changed_array(global int *a, global int *in, int k)
{
    int at[4] = {1, 2, 3, 4};
    at[in[0] & 3] = in[1];
    a[at[k]] = 0;
}

// 6 buffer => a: writes 12 in 4..403
kernel void by_switch(global int *a)
{
    switch (GID) {
    case 0:
    case 1:
        a[1] = 0;
        break;
    case 3:
        a[10] = 0;
        break;
    default:
        a[100] = 0;
    }
}

// 4 buffer buffer => in: reads 48 in 0..47
// 4 buffer buffer => out: writes 24 in 0..29
kernel void vector_functions(global float *in, global half *out)
{
    vstorea_half3(vload3(GID, in), GID, out);
}

// 4 buffer => a: reads 16 in 0..51, writes 48 in 4..63, may write 16 in 0..51
kernel void vector_lanes(global int4 *a)
{
    a[GID].y = a[GID].x;
    a[GID].zw = (int2)(1, 2);
}

// 4 buffer 1,2,3,4 => a: writes 16 in 24..39
kernel void vector_index(global int *a, int4 v)
{
    int4 w = v.wzyx + (int4)((int)GID);
    a[max(w, (int4)(0)).x + v.y] = 0;
}

// 4 buffer buffer => whole: writes 16 in 0..15
kernel void second_result(global float *a, global float *whole) { a[GID] = modf(a[GID], whole + GID); }

// 64/32 buffer buffer local => in: reads 512 in 0..511
// 64/32 buffer buffer local => out: writes 512 in 0..1503
// 64/32 buffer buffer local => silent
kernel void copied(global float4 *in, global float4 *out, local float4 *tile)
{
    event_t e = async_work_group_copy(tile, in + 16 * get_group_id(0), 16, 0);
    wait_group_events(1, &e);
    e = async_work_group_strided_copy(out + 48 * get_group_id(0), tile, 16, 3, 0);
    wait_group_events(1, &e);
}

// 4 buffer => a: reads 16 in 0..15
kernel void printing(global int *a) { printf("%s %d %p\n", "at", a[GID], a); }

// 4 buffer 0.0 => c: writes 16 in 0..15
// 4 buffer 0.5 => c: reads 16 in 0..15, writes 16 in 0..15
kernel void scaled(global float *c, float beta) { c[GID] = beta == 0 ? 1 : beta * c[GID]; }

// 64 buffer 0.3 => a: may write all
kernel void by_rounding(global int *a, float scale) { a[(int)(GID * scale)] = 0; }

// 4 buffer => a: atomically reads 4 in 0..3, may atomically write 4 in 0..3
kernel void add_float(global float *a)
{
    int old = as_int(*a), seen;
    while ((seen = atomic_cmpxchg((global int *)a, old, as_int(as_float(old) + 1))) != old)
        old = seen;
}

constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// 16x16+16x0 image:32x32 image:20x32 => in: reads 1024 in 64..2047, may read 64 in 60..1983
// 16x16+16x0 image:32x32 image:20x32 => out: writes 256 in 64..1279
kernel void shifted_image(read_only image2d_t in, write_only image2d_t out)
{
    int2 at = (int2)(GID, get_global_id(1));
    float4 v = read_imagef(in, nearest, at + (int2)(1, 0)) + read_imagef(in, at);
    if (v.x > 0)
        v += read_imagef(in, nearest, at - (int2)(1, 0));
    if (all(at < get_image_dim(out)))
        write_imagef(out, at, v);
}

// 4 image:8x8 buffer => in: may read all
kernel void sampled(read_only image2d_t in, global float4 *out)
{
    out[GID] = read_imagef(in, nearest, (float2)(GID, 0.5f));
}

// 4 buffer => a: writes 16 in 0..15, may read all, may write 1048560 in 16..1048575
kernel void unknown_callee(global int *a)
{
    int elsewhere(global int *);
    a[GID] = elsewhere(a + 8);
}

// 1 buffer:64 2000000000 => a: writes 4 in 60..63, may read all
kernel void endless_reads(global int *a, uint n)
{
    int sum = 0;
    for (uint i = 0; i < n; i++)
        sum += a[16 + i];
    a[15] = sum;
}
