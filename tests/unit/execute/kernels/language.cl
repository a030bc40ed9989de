#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define GID get_global_id(0)

// 5x2x2/2x2x1+1x2x3 zeros:9 => out holds 3 5 3 4 1 2 3 19 1
kernel void geometry(global int *out)
{
    if (get_global_linear_id() != 19)
        return;
    int answers[] = {get_work_dim(), GID, get_global_id(1), get_global_id(2), get_local_size(0),
                     get_enqueued_local_size(0), get_num_groups(0), get_global_linear_id(),
                     get_global_size(7) + get_global_id(7)};
    for (int i = 0; i < 9; i++)
        out[i] = answers[i];
}

// 8 zeros:1 => out holds 4
__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void required_size(global int *out) { atomic_max(out, (int)get_local_size(0)); }

typedef struct { short a, b; float scale; int table[2]; } settings;

// 2 zeros:2 0x00020001,2.0,10,20 => out holds 26 46
// 2 zeros:2 1,2 => unchecked: the trace does not show what argument 1 holds
kernel void structure_argument(global int *out, settings s)
{
    s.a += s.b;
    out[GID] = (s.a + s.table[GID]) * s.scale;
}

// 1 zeros:4 1,2,3,4 2 => out holds 4 9 3 513
kernel void vectors(global int4 *out, int4 v, int lane)
{
    int4 result = v.wzyx;
    result[lane - 1] = 9;
    result.z = v[lane];
    result.w = as_ushort(convert_uchar2(v.lo));
    *out = result;
}

// 1 zeros:2 -2147483648 -1 => silent
// 1 zeros:2 1 0 => silent
// 1 zeros:2 -7 2 => out holds -3 -1
kernel void divides(global int *out, int a, int b) { out[0] = a / b, out[1] = a % b; }

// 1 [1.5,2049.0] => a holds 3.75 2048.00
kernel void halves(global float *a)
{
    half x = a[0];
    a[0] = x * x + x;
    a[1] = (half)a[1];
}

// 4 zeros:4 => out holds 5 6 6 9
kernel void switches(global int *out)
{
    switch (GID) {
    case 0:
        out[GID] = 5;
        break;
    case 1:
    case 2:
        out[GID] = 6;
        break;
    default:
        out[GID] = 9;
    }
}

global int counter = 5;
global int *global counter_address = &counter;

// 1 zeros:1 => out holds 6
// 2/2 zeros:2 => race counter no-barrier
kernel void program_variables(global int *out) { out[GID] = ++*counter_address; }

static int space_of(int *pointer) { return !!to_global(pointer) + 2 * !!to_local(pointer) + 3 * !!to_private(pointer); }

// 1/1 zeros:3 => out holds 1 2 3
kernel void address_spaces(global int *out)
{
    local int shared;
    int own;
    vstore3((int3)(space_of(out), space_of(&shared), space_of(&own)), 0, out);
}

// 1 zeros:1 zeros:1 => a holds 0
// 1 zeros:1 same:0 => a holds 1
kernel void compares_pointers(global int *a, global int *b) { *a = a == b; }

// 1 zeros:4 => a writes 4..7
kernel void pointer_as_number(global int *a) { *(global int *)(((ulong)a + 7) & ~3UL) = 1; }

// 1 [1,2] => a holds 1 3
kernel void prints(global int *a) { a[1] += printf("%d %v2d %s\n", a[0], vload2(0, a), "text") + 1; }

// 1 [3,3,0] => a holds 9 3 1
// 1 [4,3,0] => a holds 4 4 0
kernel void swaps(global int *a) { a[2] = atomic_compare_exchange_strong((global atomic_int *)a, a + 1, 9); }

int __attribute__((overloadable)) vendor_magic(int);

// 1 zeros:1 0 => silent
// 1 zeros:1 1 => unchecked: the kernel uses vendor_magic, which clrace cannot run
kernel void unknown_function(global int *out, int calls)
{
    if (calls)
        *out = vendor_magic(1);
}

// 1 zeros:1 => a holds 1
kernel void calls_a_kernel(global int *a) { compares_pointers(a, a); }
