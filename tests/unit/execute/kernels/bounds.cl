#define GID get_global_id(0)
#define LID get_local_id(0)

// 8 zeros:8 0 => a writes 0..31
// 8 zeros:8 1 => bounds a
// 8 zeros:8 -1 => bounds a
// 8 zeros:8 2000000000 => bounds a
// 8 null 0 => null a
// 8 zeros:8/ro 0 => violation a
// 8 zeros:8/wo 0 => silent
// 8 zeros:8/svm 0 => a writes 0..31
// 8 zeros:8/svm 1 => bounds a
kernel void shifted(global int *a, int by) { a[(long)GID + by] = 1; }

// 1 zeros:4 zeros:4 0,4096 => bounds a
// 1 zeros:4/svm zeros:4/svm 0x4000000,0 => bounds a
kernel void far_into_another(global int *a, global int *b, long at) { a[at] = b[0]; }

// 4 zeros:16 part:0:4:4 0 => part writes 0..15
// 4 zeros:16 part:0:4:4 1 => bounds part
// 4 zeros:16 part:0:4:4 -1 => bounds part
kernel void sub_buffer(global int *whole, global int *part, int by) { part[(int)GID + by] = 1; }

// 4 [0,1,2,3] ramp:4 zeros:4 => out holds 0 1 2 3
// 4 [0,1,4,3] ramp:4 zeros:4 => bounds table
// 4 [0,1,2,3] ramp:4/wo zeros:4 => violation table
// 4 [3,3,1,1] ramp:4 zeros:4 => table reads 4..7+8x2
kernel void gather(global int *index, constant int *table, global int *out) { out[GID] = table[index[GID]]; }

// 8/8 local:8 => silent
// 8/8 local:7 => bounds scratch
kernel void local_argument(local int *scratch) { scratch[LID] = 1; }

// 4/4 => silent
// 5/5 => bounds tile
kernel void local_array(void)
{
    local int tile[4], after[8];
    tile[LID] = after[LID] = 1;
}

// 1 zeros:1 3 => silent
// 1 zeros:1 4 => bounds own
kernel void private_array(global int *out, int at)
{
    int own[4] = {1, 2, 3, 4};
    *out = own[at];
}

// 1 zeros:1 => bounds own
kernel void private_constant_index(global int *out)
{
    int own[4];
    own[4] = 1;
}

constant int primes[] = {2, 3, 5};

// 3 zeros:4 => out holds 2 3 5
// 4 zeros:4 => bounds primes
kernel void constant_array(global int *out) { out[GID] = primes[GID]; }

// 2 zeros:6 => a writes 0..23
// 2 zeros:5 => bounds a
kernel void packed_triples(global int *a) { vstore3((int3)1, GID, a); }

// 2 zeros:6 => bounds a
kernel void padded_triples(global int3 *a) { a[GID] = 1; }

// 1 zeros:1 => bounds a
kernel void unused_load(global int *a) { int unused = a[1]; }

// 1 zeros:1 => bounds a
kernel void atomic_past_end(global int *a) { atomic_inc(a + 1); }

typedef struct { int key, values[3]; } record;

// 1 zeros:8 1 => r writes 0..15
// 1 zeros:7 1 => bounds r
kernel void copies_structure(global record *r, int from) { r[0] = r[from]; }

// 2 zeros:2 zeros:1 0 => silent
// 2 zeros:2 zeros:1 1 => bounds b
kernel void either_buffer(global int *a, global int *b, int second) { (second ? b : a)[GID] = 1; }

static void put(int *where, int at) { where[at] = 1; }

// 1/1 zeros:2 0 1 => silent
// 1/1 zeros:2 0 2 => bounds a
// 1/1 zeros:2 1 2 => bounds shared
// 1/1 zeros:2 2 2 => bounds own
// 1/1 zeros:2 3 2 => null
kernel void generic_pointers(global int *a, int which, int at)
{
    local int shared[2];
    int own[2];
    int *choices[] = {a, shared, own, 0};
    put(choices[which], at);
}

typedef struct node { global struct node *next; int value, padding; } node;

// 1 [0x20000000,0,5,0]/svm [0,0,7,0]/svm zeros:1 => out holds 12
// 1 [0x20000008,0,5,0]/svm zeros:4/svm zeros:1 => bounds second
// 1 [0x70000000,0,5,0]/svm [0,0,7,0]/svm zeros:1 => unchecked: the kernel follows a pointer to
kernel void linked_list(global node *first, global node *second, global int *out)
{
    for (global node *at = first; at; at = at->next)
        *out += vload4(0, (global int *)at).z;
}

// 1 [0x20000000,0]/svm zeros:9/svm 9 => cells writes 0..35
// 1 [0x20000000,0]/svm zeros:9/svm 10 => bounds cells
kernel void walks_a_loaded_pointer(global int *global *row, global int *cells, int count)
{
    for (global int *at = *row; count--;)
        *at++ = 1;
}

// 4x4 zeros:16/4x4 => image writes 0..63
// 5x4 zeros:16/4x4 => bounds image
kernel void paints(write_only image2d_t image) { write_imagef(image, (int2)(GID, get_global_id(1)), 1.0f); }

// 5 zeros:16/4x4 zeros:5 => bounds image
kernel void reads_texels(read_only image2d_t image, global float *out) { out[GID] = read_imagef(image, (int2)(GID, 0)).x; }

// 5 zeros:16/4x4 sampler:0x12 zeros:5 => image reads 0..15
// 5 zeros:16/4x4 sampler:0x10 zeros:5 => bounds image
// 4 zeros:16/4x4 sampler:0x10 zeros:5 => silent
kernel void samples_texels(read_only image2d_t image, sampler_t sampler, global float *out)
{
    out[GID] = read_imagef(image, sampler, (int2)(GID, 0)).x;
}

// 1 zeros:4 1.0 => silent
// 1 zeros:4 1.5 => bounds a (inexact)
kernel void rounded_index(global int *a, float x) { a[(int)exp(x)] = 1; }

// 1 zeros:4 1.5 => bounds a (inexact)
kernel void rounded_branch(global int *a, float x)
{
    if (native_sin(x) > 0.5f)
        a[4] = 1;
}

// 1 zeros:4 4.5 => bounds a
kernel void exact_index(global float *a, float x) { a[(int)floor(x)] = sin(x); }

// 128 zeros:32 => bounds a (guessed size), race a other-group (same value)
kernel void drivers_group_size(global int *a) { a[LID] = 1; }

// 1 [4] zeros:1 => bounds a
kernel void follows_a_bad_read(global int *a, global int *b) { b[a[a[0]]] = 1; }

// 1 zeros:16/4x4 sampler:0x10 3.9 zeros:1 => silent
// 1 zeros:16/4x4 sampler:0x10 4.0 zeros:1 => bounds image
// 1 zeros:16/4x4 sampler:0x10 -0.1 zeros:1 => bounds image
// 1 zeros:16/4x4 sampler:0x11 1.0 zeros:1 => silent
// 1 zeros:16/4x4 sampler:0x20 0.0 zeros:1 => silent
// 1 zeros:16/4x4 sampler:0x20 4.0 zeros:1 => silent
// 1 zeros:16/4x4 sampler:0x20 4.5 zeros:1 => bounds image
// 1 zeros:16/4x4 sampler:0x24 4.5 zeros:1 => silent
kernel void samples_between(read_only image2d_t image, sampler_t sampler, float x, global float *out)
{
    *out = read_imagef(image, sampler, (float2)(x, 0.5f)).x;
}

typedef struct { int near[2], count; } cell;

// 1 zeros:6 1 0 => silent
// 1 zeros:6 2 0 => index cells
// 1 zeros:6 2 1 => index cells
// 1 zeros:6 6 0 => bounds cells
kernel void member_array(global cell *cells, int at, int atomically)
{
    if (atomically)
        atomic_inc(&cells->near[at]);
    else
        cells->near[at] = 1;
}

typedef struct { int count, rest[1]; } open_ended;

// 1 zeros:8 2 => silent
// 1 zeros:8 3 => index r
kernel void last_member(global record *r, int at) { r[GID].values[at] = 1; }

// 1 zeros:8 zeros:8 5 => silent
kernel void longer_than_declared(global record *r, global open_ended *e, int at)
{
    r->values[at] = e[GID].rest[at];
}

// 1/1 zeros:1 1 3 => silent
// 1/1 zeros:1 0 4 => index tile
// 1/1 zeros:1 1 -1 => index tile
kernel void row(global int *out, int y, int x)
{
    local int tile[2][4];
    tile[y][x] = 1;
}

// 8/8 => silent
kernel void through_all_rows(void)
{
    local int tile[2][4], other[2][4];
    tile[0][LID] = (&other[1][0])[(int)LID - 4] = 1;
}
