/* Correct kernels of the kinds that people write. */
#define GID get_global_id(0)
#define LID get_local_id(0)
#define SIZE get_local_size(0)
#define GROUP get_group_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// 1024/128 buffer buffer local 5000 => silent
// lint => silent
kernel void reduce(global const float *in, global float *out, local float *part, uint n)
{
    float sum = 0;
    for (uint i = GID; i < n; i += get_global_size(0))
        sum += in[i];
    part[LID] = sum;
    for (uint reach = SIZE / 2; reach; reach >>= 1) {
        SYNC;
        if (LID < reach)
            part[LID] += part[LID + reach];
    }
    if (!LID)
        out[GROUP] = part[0];
}

// 512/64 buffer local => silent
kernel void reduce_interleaved(global int *a, local int *part)
{
    part[LID] = a[GID];
    SYNC;
    for (uint step = 1; step < SIZE; step *= 2) {
        if (LID % (2 * step) == 0)
            part[LID] = max(part[LID], part[LID + step]);
        SYNC;
    }
    a[GID] = part[0];
}

// 512/64 buffer local local => silent
kernel void scan_double_buffered(global int *a, local int *from, local int *to)
{
    from[LID] = a[GID];
    SYNC;
    for (uint reach = 1; reach < SIZE; reach <<= 1) {
        to[LID] = LID >= reach ? from[LID] + from[LID - reach] : from[LID];
        SYNC;
        local int *other = from;
        from = to;
        to = other;
    }
    a[GID] = from[LID];
}

// 256/64 buffer local => silent
kernel void scan_up_and_down(global int *a, local int *t)
{
    int n = 2 * SIZE, me = LID, offset = 1;
    vstore2(vload2(GID, a), me, t);
    for (int d = n >> 1; d > 0; d >>= 1, offset *= 2) {
        SYNC;
        if (me < d)
            t[offset * (2 * me + 2) - 1] += t[offset * (2 * me + 1) - 1];
    }
    if (me == 0)
        t[n - 1] = 0;
    for (int d = 1; d < n; d *= 2) {
        offset >>= 1;
        SYNC;
        if (me < d) {
            int left = offset * (2 * me + 1) - 1, right = left + offset, old = t[left];
            t[left] = t[right];
            t[right] += old;
        }
    }
    SYNC;
    vstore2(vload2(me, t), GID, a);
}

// 64x48/16x16 buffer buffer 60 40 => silent
// 64x48/16x16 buffer buffer 60 40 => out: writes 9600 in 0..9599
kernel void transpose(global const float *in, global float *out, int width, int height)
{
    local float tile[16][17];
    int x = GID, y = get_global_id(1), lx = LID, ly = get_local_id(1);
    if (x < width && y < height)
        tile[ly][lx] = in[y * width + x];
    SYNC;
    x = get_group_id(1) * 16 + lx;
    y = GROUP * 16 + ly;
    if (x < height && y < width)
        out[y * height + x] = tile[lx][ly];
}

// 32x32 buffer 32 => silent
kernel void transpose_in_place(global int *a, int n)
{
    int x = GID, y = get_global_id(1);
    if (x >= y)
        return;
    int old = a[y * n + x];
    a[y * n + x] = a[x * n + y];
    a[x * n + y] = old;
}

// 64x64/8x8 buffer buffer buffer 64 => silent
// 64x64/8x8 buffer buffer buffer 64 => b: reads 16384 in 0..16383
kernel void multiply(global const float *a, global const float *b, global float *c, int n)
{
    local float left[8][8], right[8][8];
    int x = GID, y = get_global_id(1), lx = LID, ly = get_local_id(1);
    float sum = 0;
    for (int t = 0; t < n; t += 8) {
        left[ly][lx] = a[y * n + t + lx];
        right[ly][lx] = b[(t + ly) * n + x];
        SYNC;
        for (int k = 0; k < 8; k++)
            sum += left[ly][k] * right[k][lx];
        SYNC;
    }
    c[y * n + x] = sum;
}

// 1024/64 buffer buffer 5000 => silent
kernel void histogram(global const uchar *in, global uint *out, uint n)
{
    local uint bins[256];
    for (uint i = LID; i < 256; i += SIZE)
        bins[i] = 0;
    SYNC;
    for (uint i = GID; i < n; i += get_global_size(0))
        atomic_inc(&bins[in[i]]);
    SYNC;
    for (uint i = LID; i < 256; i += SIZE)
        atomic_add(&out[i], bins[i]);
}

// 256/64 buffer local => silent
kernel void sort_bitonic(global int *a, local int *t)
{
    uint me = LID;
    t[me] = a[GID];
    SYNC;
    for (uint k = 2; k <= SIZE; k <<= 1)
        for (uint j = k >> 1; j; j >>= 1) {
            uint other = me ^ j;
            if (other > me) {
                int low = min(t[me], t[other]), high = max(t[me], t[other]);
                t[me] = me & k ? high : low;
                t[other] = me & k ? low : high;
            }
            SYNC;
        }
    a[GID] = t[me];
}

// 4096 buffer 64 => silent
// 4096 buffer 64 => a: reads 16384 in 0..16383, may write 16384 in 0..16383
kernel void sort_pass(global int *a, uint j)
{
    uint me = GID, other = me ^ j;
    if (other > me && a[me] > a[other]) {
        int old = a[me];
        a[me] = a[other];
        a[other] = old;
    }
}

// 64/64 buffer => silent; open: race unwritten
kernel void sort_until_stable(global int *a)
{
    local volatile int changed;
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (LID == 0)
            changed = 0;
        for (int parity = 0; parity < 2; parity++) {
            barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
            int i = 2 * LID + parity;
            if (a[i] > a[i + 1]) {
                vstore2(vload2(0, a + i).yx, 0, a + i);
                atomic_or(&changed, 1);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (changed);
}

// 64x64/16x8 buffer buffer 64 64 => silent
kernel void stencil_with_halo(global const float *in, global float *out, int width, int height)
{
    local float tile[10][18];
    int lx = LID, ly = get_local_id(1), x0 = GROUP * 16 - 1, y0 = get_group_id(1) * 8 - 1;
    for (int y = ly; y < 10; y += 8)
        for (int x = lx; x < 18; x += 16)
            tile[y][x] = in[clamp(y0 + y, 0, height - 1) * width + clamp(x0 + x, 0, width - 1)];
    SYNC;
    out[get_global_id(1) * width + GID] =
        tile[ly][lx + 1] + tile[ly + 2][lx + 1] + tile[ly + 1][lx] + tile[ly + 1][lx + 2];
}

// 32x62+0x1 buffer 66 1 => silent
kernel void red_black(global float *a, int pitch, int colour)
{
    int y = get_global_id(1), i = y * pitch + 1 + 2 * GID + (y + colour) % 2;
    a[i] = (a[i - 1] + a[i + 1] + a[i - pitch] + a[i + pitch]) / 4;
}

// 512/64 buffer 16 => silent
kernel void butterfly(global float2 *a, uint span)
{
    uint i = (GID & ~(span - 1)) << 1 | (GID & (span - 1));
    float2 p = a[i], q = a[i + span];
    a[i] = p + q;
    a[i + span] = p - q;
}

// 256/64 buffer buffer 100 => silent; open: race bounds unwritten
// lint => silent
kernel void work_queue(global int *next, global float *a, int jobs)
{
    local int job;
    for (;;) {
        if (LID == 0)
            job = atomic_inc(next);
        SYNC;
        int mine = job;
        SYNC;
        if (mine >= jobs)
            break;
        a[mine * SIZE + LID] += 1;
    }
}

// 256/64 buffer buffer buffer => silent; open: race unwritten
kernel void last_group_finishes(global uint *count, volatile global int *part, global int *out)
{
    local bool is_last;
    if (LID == 0) {
        part[GROUP] = GROUP;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        is_last = atomic_inc(count) == get_num_groups(0) - 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (is_last) {
        out[LID] = part[LID % get_num_groups(0)];
        SYNC;
        if (LID == 0)
            *count = 0;
    }
}

// 256/64 buffer buffer buffer => silent; open: race bounds
kernel void compact(global const int *in, global int *out, global int *count)
{
    local int kept, base;
    if (LID == 0)
        kept = 0;
    SYNC;
    int slot = in[GID] ? atomic_inc(&kept) : -1;
    SYNC;
    if (LID == 0)
        base = atomic_add(count, kept);
    SYNC;
    if (slot >= 0)
        out[base + slot] = in[GID];
}

// 256/32 buffer buffer buffer local => silent; open: bounds
// lint => silent
kernel void sparse_row_per_group(global const int *rows, global const float *v, global float *out,
                                 local float *part)
{
    float sum = 0;
    for (int j = rows[GROUP] + LID; j < rows[GROUP + 1]; j += SIZE)
        sum += v[j];
    part[LID] = sum;
    SYNC;
    if (LID == 0) {
        for (int i = 1; i < SIZE; i++)
            sum += part[i];
        out[GROUP] = sum;
    }
}

// 256/64 buffer buffer => silent; open: race
kernel void running_maximum(global const int *in, global int *best)
{
    if (in[GID] > *best)
        atomic_max(best, in[GID]);
}

// 256/64 buffer => silent
kernel void one_lane_each(global int4 *a)
{
    switch (GID % 4) {
    case 0: a[GID / 4].x = GID; break;
    case 1: a[GID / 4].y = GID; break;
    case 2: a[GID / 4].z += GID; break;
    case 3: a[GID / 4].w = GID; break;
    }
}
