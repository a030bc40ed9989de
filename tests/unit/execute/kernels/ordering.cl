#define GID get_global_id(0)
#define LID get_local_id(0)
#define GROUP get_group_id(0)

// 16/4 zeros:2 1 => cell holds 16 0
// 16/4 zeros:2 0 => race cell no-release (customary)
kernel void old_lock(global int *cell, int fences)
{
    while (atomic_cmpxchg(&cell[1], 0, 1))
        ;
    cell[0]++;
    if (fences)
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(&cell[1], 0);
}

// 16/4 zeros:1 zeros:1 2 3 => sum holds 16
// 16/4 zeros:1 zeros:1 0 3 => race sum no-release
// 16/4 zeros:1 zeros:1 2 0 => race sum no-release
kernel void lock(global int *sum, global atomic_int *held, int taking, int giving)
{
    while (atomic_exchange_explicit(held, 1, taking))
        ;
    ++*sum;
    atomic_store_explicit(held, 0, giving);
}

// 8/4 zeros:1 zeros:2 => race sum no-barrier
kernel void two_locks(global int *sum, global atomic_flag *held)
{
    while (atomic_flag_test_and_set(held + GID % 2))
        ;
    ++*sum;
    atomic_flag_clear(held + GID % 2);
}

// 64/4 unset:16 zeros:1 zeros:4 => out holds 24 28 32 36
kernel void last_group_finishes(global int *parts, global int *done, global int *out)
{
    local bool is_last;
    if (LID == 0) {
        parts[GROUP] = GROUP;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        is_last = atomic_inc(done) == get_num_groups(0) - 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_last)
        for (int i = LID; i < get_num_groups(0); i += 4)
            out[LID] += parts[i];
}

// 16/4 zeros:16 zeros:1 zeros:1 1 => out holds 120
// 16/4 zeros:16 zeros:1 zeros:1 0 => race parts other-group
kernel void whole_group_publishes(global int *parts, global atomic_int *done, global int *out, int waits)
{
    parts[GID] = GID;
    if (waits)
        barrier(CLK_GLOBAL_MEM_FENCE);
    if (LID == 3 && atomic_fetch_add(done, 1) == 3)
        for (int i = 0; i < (waits ? 16 : 12); i++)
            *out += parts[i];
}

// 2/1 zeros:2 zeros:1 0 2 => data holds 7 8
// 2/1 zeros:2 zeros:1 1 2 => data holds 8 7
// 2/1 zeros:2 zeros:1 0 1 => race data no-release
// 2/2 zeros:2 zeros:1 1 1 => data holds 8 7
kernel void message(global int *data, global atomic_int *flag, int sender, int scope)
{
    if (GID == sender) {
        data[sender] = 7;
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, scope);
        atomic_store_explicit(flag, 1, memory_order_relaxed);
    } else {
        while (!atomic_load_explicit(flag, memory_order_relaxed))
            ;
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, scope);
        data[GID] = data[sender] + 1;
    }
}

// 2/1 zeros:2 zeros:1 => race data other-group
kernel void written_after_release(global int *data, global atomic_int *flag)
{
    if (GID == 0) {
        atomic_store(flag, 1);
        data[0] = 7;
    } else if (atomic_load(flag)) {
        data[1] = data[0];
    }
}

// 32/1 zeros:32 zeros:33 => data holds 32 31 30
kernel void relay_backwards(global int *data, global atomic_int *ready)
{
    while (GID < 31 && !atomic_load(ready + GID + 1))
        ;
    data[GID] = GID < 31 ? data[GID + 1] + 1 + 0 * data[31] : 1;
    atomic_store(ready + GID, 1);
}

// 16/4 zeros:16 zeros:16 zeros:1 => out holds 15 14 13
kernel void barrier_of_all_groups(global int *stage, global int *out, global int *arrived)
{
    stage[GID] = GID;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (LID == 0) {
        atomic_inc(arrived);
        while (atomic_add(arrived, 0) < get_num_groups(0))
            ;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[GID] = stage[15 - GID];
}

// 2/1 zeros:2 zeros:1 => race flag other-group (customary)
kernel void volatile_flag(global int *data, volatile global int *flag)
{
    if (GID == 1) {
        data[1] = 7;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        *flag = 1;
    } else {
        while (!*flag)
            ;
        data[0] = data[1];
    }
}

// 8/4 zeros:1 2 => counter holds 8
// 4/4 zeros:1 1 => counter holds 4
// 8/4 zeros:1 1 => race counter narrow-scope
// 4/4 zeros:1 4 sub=4 => counter holds 4
// 4/4 zeros:1 4 sub=2 => race counter narrow-scope
kernel void scoped(global atomic_int *counter, int scope)
{
    atomic_fetch_add_explicit(counter, 1, memory_order_relaxed, scope);
}

// 4/2 zeros:1 turns=100000 => endless (limit), unchecked: a loop has not ended
kernel void waits_for_nobody(global atomic_int *flag)
{
    while (!atomic_load(flag))
        ;
}

// 1 zeros:1 1 turns=100000 => a holds 10
// 1 zeros:1 0 turns=100000 => endless (limit), unchecked: a loop has not ended
// 1 zeros:1 0 steps=100000 => unchecked: the launch takes over 100000 steps in `for (int i
kernel void never_arrives(global int *a, int step)
{
    for (int i = 0; i < 10; i += step)
        ++*a;
}

// 64/8 zeros:1 zeros:64 300 turns=100000 => tries holds 300 300
// 8/2 zeros:1 zeros:8 4000 turns=100000 => tries holds 4000 4000
kernel void searches_until_found(global atomic_int *found, global int *tries, int most)
{
    int count = 0;
    while (count < most && !atomic_load(found))
        count++;
    tries[GID] = count;
}

// 4/4 turns=100000 => endless (limit), unchecked: a loop has not ended
kernel void meets_for_ever(void)
{
    for (;;)
        barrier(CLK_LOCAL_MEM_FENCE);
}

// 65536/64 zeros:65536 steps=20000 => unchecked: the launch takes over 20000 steps
// 65536/64 zeros:64 steps=20000 => bounds a, unchecked: the launch takes over 20000 steps
kernel void too_long(global int *a) { a[GID] = 1; }

// 2/2 zeros:2 => race a no-barrier
kernel void waits_on_plain_memory(global int *a)
{
    if (GID)
        a[0] = 1;
    else
        while (!a[0])
            ;
}

// 16/4 zeros:1 3 => done holds 0
// 16/4 zeros:1 2 => race done other-group
kernel void last_group_resets(volatile global int *done, int last)
{
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (LID == 0 && atomic_inc(done) == last)
        *done = 0;
}

// 4/4 zeros:1 => race count no-barrier (volatile)
kernel void volatile_count_read_early(global int *out)
{
    volatile local int count;
    if (LID == 0)
        count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    if (LID == 0)
        *out = count;
}
