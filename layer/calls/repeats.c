#include "calls/repeats.h"

#include "base/hash.h"
#include "base/pages.h"
#include "record/log.h"
#include "record/thread.h"

#include <stdatomic.h>

enum { GENERATION_BITS = 16, FIRST_CAPACITY = 128, LARGEST_CAPACITY = 1 << 19 };

/* A generation is odd while some thread relies on it. Invalidating makes it even again, so the
 * enqueues of a program that never polls only read. Handles that share one cost extra records. */
static _Atomic uint32_t generations[1 << GENERATION_BITS];
static _Atomic uint32_t all_queues;

/* A thread's open-addressed table. It cannot use uthash, as it is unmapped with the thread's log.
 */
struct table {
    size_t capacity, used;
    struct repeat slots[];
};

static _Atomic uint32_t *generation_of(uint64_t handle)
{
    return &generations[spread(handle, GENERATION_BITS)];
}

static uint32_t watch(_Atomic uint32_t *generation)
{
    uint32_t value = *generation;
    return value & 1 ? value : atomic_fetch_or(generation, 1) | 1;
}

static void advance(_Atomic uint32_t *generation)
{
    uint32_t value = *generation;
    if (value & 1)
        atomic_compare_exchange_strong(generation, &value, value + 1);
}

void repeats_invalidate(uint64_t handle)
{
    if (handle)
        advance(generation_of(handle));
}

void repeats_invalidate_all_queues(void)
{
    advance(&all_queues);
}

static struct repeat *slot_for(struct table *table, const struct repeat *key)
{
    size_t at = spread(mix(key->handle, key->question), 32);
    for (;; at++) {
        struct repeat *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->count || (slot->handle == key->handle && slot->question == key->question))
            return slot;
    }
}

static bool is_current(const struct repeat *repeat)
{
    return repeat->count && repeat->generation == *generation_of(repeat->handle) +
                                                      (repeat->question ? 0 : all_queues);
}

/* Keeps what is still current, with room to spare. Past the largest size it starts afresh. */
static struct table *rebuild(struct thread_log *log)
{
    const struct table *old = log->repeats.pages;
    size_t kept = 0, capacity = FIRST_CAPACITY;
    for (size_t i = 0; old && i < old->capacity; i++)
        kept += is_current(&old->slots[i]);
    while (capacity < 4 * kept)
        capacity *= 2;
    if (capacity > LARGEST_CAPACITY) {
        capacity = FIRST_CAPACITY;
        old = NULL;
    }
    size_t size = sizeof(struct table) + capacity * sizeof(struct repeat);
    struct table *table = pages_map(size);
    if (!table)
        return NULL;
    table->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity && table->used < kept; i++) {
        if (is_current(&old->slots[i])) {
            *slot_for(table, &old->slots[i]) = old->slots[i];
            table->used++;
        }
    }
    pages_unmap(log->repeats.pages, log->repeats.size);
    log->repeats = (struct log_table){table, size};
    return table;
}

struct repeat repeats_look_up(uint64_t handle, uint32_t question)
{
    struct repeat repeat = {
        .handle = handle, .question = question, .callback_run = this_thread.callback_run};
    repeat.generation = watch(generation_of(handle)) + (question ? 0 : watch(&all_queues));
    struct table *table = this_thread.log ? this_thread.log->repeats.pages : NULL;
    const struct repeat *known = table ? slot_for(table, &repeat) : &repeat;
    return known->count && known->callback_run == repeat.callback_run &&
                   known->generation == repeat.generation
               ? *known
               : repeat;
}

bool repeats_count(struct repeat *repeat, int64_t result)
{
    if (repeat->result == result && repeats_is_spent(repeat))
        return false;
    repeat->count = repeat->result == result ? repeat->count + 1 : 1;
    repeat->result = result;
    struct thread_log *log = log_get();
    struct table *table = log ? log->repeats.pages : NULL;
    if (log && (!table || 2 * table->used >= table->capacity))
        table = rebuild(log);
    if (table) {
        struct repeat *slot = slot_for(table, repeat);
        table->used += !slot->count;
        *slot = *repeat;
    }
    return true;
}
