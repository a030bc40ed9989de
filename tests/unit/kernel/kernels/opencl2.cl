#define GID get_global_id(0)
#define LID get_local_id(0)

// 64 buffer => a: atomically reads 8 in 0..7, atomically writes 8 in 4..11
// 64 buffer => silent
kernel void atomics(global atomic_int *a)
{
    int v = atomic_load_explicit(a, memory_order_relaxed, memory_scope_device);
    atomic_fetch_add(a + 1, v);
    atomic_store(a + 2, GID);
}

// 64 buffer => race error
kernel void initialised_by_all(global atomic_int *a) { atomic_init(a, (int)GID); }

// 64 buffer => silent
kernel void multiply_atomically(global atomic_float *a)
{
    float old = atomic_load(a);
    while (!atomic_compare_exchange_weak(a, &old, old * 2)) {}
}

// 64 buffer buffer => spin warning; open: race
kernel void lock(global atomic_int *a, global int *sum)
{
    for (int expected = 0; !atomic_compare_exchange_strong(a, &expected, 1);)
        expected = 0;
    *sum += 1;
    atomic_store(a, 0);
}

// lint => spin warning
kernel void flag_lock(global atomic_flag *a) { while (atomic_flag_test_and_set(a)) {} }

// 128/64 buffer buffer => silent; open: race
kernel void message(global atomic_int *ready, global int *a)
{
    if (GID == 0) {
        a[0] = 42;
        atomic_store_explicit(ready, 1, memory_order_release);
    } else if (atomic_load_explicit(ready, memory_order_acquire)) {
        a[GID] = a[0];
    }
}

// 128/64 buffer => silent
// lint => silent
kernel void until_all_are_done(global int *a)
{
    while (work_group_any(a[GID] > 0)) {
        a[GID]--;
        work_group_barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// 128/64 buffer 100 => divergence error
// 128/64 buffer 64 => silent
kernel void guarded_collective(global int *a, int n)
{
    if (GID < n)
        a[GID] = work_group_scan_inclusive_add(a[GID]);
}

// 128/64 buffer => silent; open: divergence race
kernel void within_sub_groups(global int *a)
{
    local int tile[64];
    tile[LID] = a[GID];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_id() == 0)
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    a[GID] = tile[LID ^ 1];
}

// 128/64 => divergence warning; open: divergence
kernel void barrier_in_one_sub_group(void)
{
    if (get_sub_group_id() == 0)
        work_group_barrier(CLK_LOCAL_MEM_FENCE);
}

// 10x7/4x4+3x3 buffer => a: writes 280 in 0..279
// 10x7/4x4+3x3 buffer => silent
kernel void linear_ids(global int *a) { a[get_global_linear_id()] = get_local_linear_id(); }

// 10/4 buffer => a: writes 8 in 8..19
kernel void ragged_sizes(global int *a) { a[get_local_size(0) + get_enqueued_local_size(0) - 4] = 0; }

global int calls;

// 64 => race error
kernel void program_variable(void) { calls++; }

static int store(int *to) { return *to = 1; }

// 4 buffer => a: writes 16 in 0..15
kernel void generic_pointers(global int *a)
{
    int mine;
    store(&mine);
    store(a + GID * mine);
}

global int *global kept;

// 4 buffer => a: may write all
kernel void through_memory(global int *a)
{
    kept = a;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE);
    kept[GID] = 0;
}

// 4 buffer => a: may read all, may write all
kernel void child_launch(global int *a)
{
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4), ^{ a[GID] = 1; });
}

// 4 buffer buffer => a: may read all
// 4 buffer buffer => silent; open: bounds
kernel void to_pipe(global int *a, write_only pipe int out) { write_pipe(out, a + GID); }

// 4x2 image:8x2x4 => a: reads 32 in 64..111, writes 32 in 128..175
kernel void layers(read_write image2d_array_t a)
{
    int4 at = (int4)(GID, get_global_id(1), 1, 0);
    write_imagei(a, at + (int4)(0, 0, get_image_array_size(a) - 3, 0), read_imagei(a, at));
}

// 128/64 buffer => race error; open: divergence race
kernel void after_a_barrier_of_one_sub_group(global int *a)
{
    local int tile[64];
    if (LID < 32)
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    tile[LID] = a[GID];
    a[GID] = tile[LID ^ 32];
}

// 128/64 buffer => silent; open: race bounds unwritten
kernel void one_slot_per_sub_group(global int *a)
{
    local int sums[64];
    int sum = sub_group_reduce_add(a[GID]);
    if (get_sub_group_local_id() == 0)
        sums[get_sub_group_id()] = sum;
    a[GID] = sums[0];
}

// 64 buffer buffer => race error; open: race
kernel void after_a_retry_loop(global atomic_int *a, global int *sum)
{
    for (int old = atomic_load(a); !atomic_compare_exchange_weak(a, &old, old * 3);) {}
    *sum += 1;
}

// lint => silent
kernel void drain(global int *a, read_only pipe int in)
{
    for (int item; read_pipe(in, &item) == 0;)
        a[GID] += item;
}

// 128/64 buffer => race error; open: race
kernel void between_sub_group_barriers(global int *a)
{
    local int tile[64];
    tile[LID] = 0;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    tile[LID] = a[GID];
    a[GID] = tile[LID ^ 1];
}

// 8/8 buffer => silent; open: race
kernel void one_expected_value_for_all(global int *swapped)
{
    local int expected;
    local atomic_int cells[8];
    if (LID == 0)
        expected = 0;
    atomic_init(cells + LID, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    swapped[LID] = atomic_compare_exchange_strong(cells + LID, &expected, 1);
}

// 1 buffer buffer => expected: reads 4 in 0..3, may write 4 in 0..3
kernel void expected_value_in_a_buffer(global atomic_int *a, global int *expected)
{
    atomic_compare_exchange_weak(a, expected, 1);
}
