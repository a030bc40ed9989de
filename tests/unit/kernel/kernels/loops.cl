#define GID get_global_id(0)

// lint => spin warning
// 64 buffer => spin warning
kernel void no_exit(global int *a)
{
    while (1)
        a[GID]++;
}

// lint => spin warning
kernel void empty_and_endless(global int *a)
{
    if (a[0])
        for (;;)
            ;
}

// lint => spin warning
kernel void plain_wait(global int *a) { while (a[GID + 1] == 0) {} }

// lint => spin warning
kernel void volatile_wait(volatile global int *a) { while (a[0] < GID) mem_fence(CLK_GLOBAL_MEM_FENCE); }

// lint => spin warning
kernel void read_once(global int *a)
{
    int ready = a[0];
    while (!ready) {}
}

// lint => spin warning
kernel void wait_and_count(volatile global int *a, global int *out)
{
    int turns = 0;
    while (!a[0])
        turns++;
    out[GID] = turns;
}

// lint => spin warning
kernel void barrier_over_groups(volatile global int *arrived)
{
    if (get_local_id(0) == 0) {
        atomic_inc(arrived);
        while (atomic_add(arrived, 0) < get_num_groups(0)) {}
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}

// lint => spin warning
// 64/8 buffer => spin warning; open: race
kernel void exchange_lock(volatile global int *a)
{
    while (atomic_xchg(a, 1)) {}
    a[1] += 1;
    atomic_xchg(a, 0);
}

// lint => spin warning
kernel void lock_released_in_loop(volatile global int *a)
{
    int waiting = 1;
    while (waiting) {
        if (!atomic_xchg(a, 1)) {
            a[1] += 1;
            a[0] = 0;
            waiting = 0;
        }
    }
}

// lint => spin warning
kernel void lock_with_break(volatile local int *a)
{
    while (true)
        if (atomic_cmpxchg(a, 0, 1) == 0) {
            a[1]++;
            atomic_xchg(a, 0);
            break;
        }
}

// lint => spin warning
kernel void lock_that_flips_its_flag(volatile global int *a)
{
    int waiting = 1;
    while (waiting)
        if (atomic_cmpxchg(a, 0, 1) == 0) {
            a[1]++;
            waiting = !waiting;
            atomic_xor(a, 1);
        }
}

// lint => spin warning
kernel void lock_that_flips_what_it_expects(volatile global int *a)
{
    int wanted = 0;
    while (atomic_cmpxchg(a, wanted, 2) != wanted)
        wanted = 1 - wanted;
}

// lint => spin warning
kernel void lock_that_flips_the_lock(volatile global int *a) { while (atomic_xor(a, 1) & 1) {} }

// lint => spin warning
kernel void lock_taken_several_times(volatile global int *a, int n)
{
    while (n > 0)
        if (atomic_cmpxchg(a, 0, 1) == 0) {
            n--;
            atomic_xchg(a, 0);
        }
}

// lint => spin warning
kernel void semaphore(volatile global int *a)
{
    while (atomic_dec(a + 1) <= 0)
        atomic_inc(a + 1);
}

// lint => spin warning
kernel void ticket_lock(volatile global int *a)
{
    int ticket = atomic_inc(a);
    while (a[1] != ticket) {}
    atomic_inc(a + 1);
}

// lint => spin warning
// 128/64 buffer buffer => spin warning; open: race unwritten
kernel void lock_per_group(volatile global int *lock, global int *sum)
{
    local int is_held;
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0)
            is_held = atomic_cmpxchg(lock, 0, 1) == 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (!is_held);
    sum[get_local_id(0)]++;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_xchg(lock, 0);
}

// lint => spin warning
kernel void wait_inside_counted_loop(volatile global int *a, int n)
{
    for (int i = 0; i < n; i++)
        while (a[i] == 0) {}
}

// lint => silent
// 256/64 buffer => silent
kernel void add_float(volatile global float *a)
{
    union { uint bits; float real; } old, next;
    do {
        old.real = *a;
        next.real = old.real + 1;
    } while (atomic_cmpxchg((volatile global uint *)a, old.bits, next.bits) != old.bits);
}

// lint => silent
// 256/64 buffer 1.0 => silent
kernel void maximum_float(global int *a, float v)
{
    int old = *a;
    while (as_float(old) < v) {
        int seen = atomic_cmpxchg(a, old, as_int(v));
        if (seen == old)
            break;
        old = seen;
    }
}

// lint => silent
kernel void add_by_exchange(global float *a, float v)
{
    while ((v = atomic_xchg(a, atomic_xchg(a, 0.0f) + v)) != 0.0f) {}
}

// lint => silent
kernel void insert(global int *table, int key)
{
    for (uint slot = key;; slot = (slot + 1) & 1023) {
        int old = atomic_cmpxchg(&table[slot], -1, key);
        if (old == -1 || old == key)
            return;
    }
}

// lint => silent
kernel void take_jobs(global int *next, global int *a, int n)
{
    for (int job; (job = atomic_inc(next)) < n;)
        a[job] = 1;
}

// lint => silent
kernel void bounded_poll(volatile global int *a)
{
    for (int tries = 0; tries < 100 && !atomic_or(a, 0); tries++) {}
}

// lint => silent
kernel void unite(volatile global int *parent, int a, int b)
{
    for (bool done = false; !done;) {
        while (parent[a] != a)
            a = parent[a];
        while (parent[b] != b)
            b = parent[b];
        if (a < b) {
            int old = atomic_min(&parent[b], a);
            done = old == b;
            b = old;
        } else if (b < a) {
            int old = atomic_min(&parent[a], b);
            done = old == a;
            a = old;
        } else {
            done = true;
        }
    }
}

// lint => silent
kernel void hook(global int *parent, int a, int b)
{
    for (bool again = true; again;) {
        again = false;
        if (a != b) {
            int seen = atomic_cmpxchg(&parent[a], a, b);
            if (seen != a) {
                a = seen;
                again = true;
            }
        }
    }
}

// lint => silent
kernel void search(global const int *a, global int *out, int n)
{
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (a[middle] < GID)
            low = middle + 1;
        else
            high = middle;
    }
    out[GID] = low;
}

// lint => silent
kernel void halve(global int *a) { while (a[GID] > 100) a[GID] /= 2; }

// lint => silent
kernel void divisor(global uint *a)
{
    uint x = a[0], y = a[1];
    while (y) {
        uint rest = x % y;
        x = y;
        y = rest;
    }
    a[2 + GID] = x;
}

// lint => silent
kernel void converge(global float *a)
{
    float x = a[GID], old;
    do {
        old = x;
        x = cos(x);
    } while (fabs(x - old) > 1e-6f);
    a[GID] = x;
}

// lint => silent
kernel void walk_tree(global const int2 *nodes, global int *out)
{
    int stack[32], top = 0;
    for (int at = 0; at >= 0;) {
        int2 node = nodes[at];
        if (node.y > 0)
            stack[top++] = node.y;
        at = node.x > 0 ? node.x : top ? stack[--top] : -1;
    }
    out[GID] = top;
}

// lint => silent
kernel void reject(global uint *seeds, global const float *limit)
{
    uint state[2] = {seeds[GID], 1};
    for (int i = 0; state[i & 1] > *limit; i ^= 1)
        state[i] = state[i] * 1664525 + 1013904223;
    seeds[GID] = state[0];
}

// lint => silent
kernel void machine(global const int *a)
{
    for (int state = 0; state != 3;)
        state = state == 0 ? (a[0] ? 1 : 2) : state == 1 ? 2 : 3;
}

// lint => silent
kernel void at_most_twice(global const int *a)
{
    for (bool first = true; a[0] && first;)
        first = false;
}

// lint => silent
kernel void clear_bits(global uint *a)
{
    for (uint bits = a[GID]; bits; bits &= bits - 1)
        a[GID]++;
}

// lint => spin warning
kernel void lock_without_atomics(global int *a)
{
    for (bool done = false; !done;)
        if (a[0] == 0) {
            a[0] = !a[0];
            a[1]++;
            a[0] = !a[0];
            done = true;
        }
}

// lint => silent
kernel void until_marked_done(global float *a, global int *done)
{
    while (!done[GID]) {
        a[GID] /= 2;
        if (a[GID] < 0.001f)
            done[GID] = 1;
    }
}

// lint => silent
kernel void bubble_sort(global int *a, int n)
{
    for (bool swapped = true; swapped;) {
        swapped = false;
        for (int i = 1; i < n; i++)
            if (a[i - 1] > a[i]) {
                vstore2(vload2(0, a + i - 1).yx, 0, a + i - 1);
                swapped = true;
            }
    }
}

// lint => silent
kernel void merge(volatile global const int *a, global int *out, int n)
{
    for (int i = 0, j = n; i < n && j < 2 * n;)
        if (a[i] < a[j])
            out[i++] = j;
        else
            out[j++] = i;
}

// lint => silent
kernel void relax_until_close(global float *a)
{
    local volatile int done;
    do {
        a[GID] /= 2;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 0 && a[0] < 0.001f)
            done = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (!done);
}

// lint => spin warning
kernel void step_without_effect(global int *a)
{
    for (uint reach = get_local_size(0) / 2; reach > 0; reach >> 1)
        a[reach] = 0;
}

// lint => silent
kernel void runs_once(global int *a, int n)
{
    do {
        if (n)
            break;
        a[GID] = 0;
    } while (0);
    while (n) {
        a[GID] = 1;
        break;
    }
}

// lint => silent
kernel void counts_in_private_memory(int n)
{
    for (volatile int i = 0; i < n; i++) {}
}

typedef struct {
    int is_ready, turns;
} mailbox;

// lint => spin warning
kernel void counts_beside_the_flag(volatile global mailbox *box)
{
    while (!box->is_ready)
        atomic_inc(&box->turns);
}

// lint => silent
kernel void counts_what_it_tests(volatile global mailbox *box)
{
    while (box->turns < 100)
        atomic_inc(&box->turns);
}

// lint => spin warning
kernel void lock_by_maximum(global int *lock) { while (atomic_max(lock, 1) != 0) {} }

// lint => spin warning
kernel void lock_by_maximum_of_ids(global int *lock) { while (atomic_max(lock, (int)get_global_id(0) + 1) > 0) {} }

// lint => spin warning
kernel void lock_by_minimum(global int *lock) { while (!atomic_min(lock, 0)) {} }

// lint => silent
kernel void raised_until_it_holds(global int *top) { while (atomic_max(top, 5) < 5) {} }

// lint => silent
kernel void lowered_until_it_holds(global int *low, int mine) { while (atomic_min(low, mine) > mine) {} }

// lint => spin warning
kernel void lock_by_setting_a_bit(global uint *locks)
{
    uint bit = 1u << get_global_id(0) % 32;
    while (atomic_or(locks, bit) & bit) {}
}

// lint => spin warning
kernel void lock_by_clearing_a_bit(global uint *locks) { while (!(atomic_and(locks, ~4u) & 4)) {} }

// lint => spin warning
kernel void lock_by_swapping_a_bit(volatile global int *word)
{
    int seen = *word, free;
    do {
        free = seen & ~1;
        seen = atomic_cmpxchg(word, free, free | 1);
    } while (seen != free);
}

// lint => silent
kernel void one_byte_swapped(volatile global uint *word, uint byte)
{
    uint seen = *word, before;
    do {
        before = seen;
        seen = atomic_cmpxchg(word, before, (before & ~255u) | byte);
    } while (seen != before);
}
