/* A word remembered under a 64-bit key, without a lock. A reader that meets half of a write finds
 * that the two fields do not fit its key, and takes it for a miss. */
#ifndef CLRACE_STACK_WORD_CACHE_H
#define CLRACE_STACK_WORD_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cached_word {
    _Atomic uint64_t check, value;
};

enum { WORD_CACHE_WAYS = 4 };

/* For an address of code while modules_epoch has one value. The top bits are fit to choose a set.
 */
static inline uint64_t word_cache_key(uint64_t address, uint64_t epoch)
{
    return address * UINT64_C(0x9e3779b97f4a7c15) + epoch * UINT64_C(0xd6e8feb86659fd93);
}

/* `set` is WORD_CACHE_WAYS entries, and the key is not 0. */
static inline bool word_cache_get(const struct cached_word *set, uint64_t key, uint64_t *value)
{
    for (size_t i = 0; i < WORD_CACHE_WAYS; i++) {
        uint64_t check = atomic_load_explicit(&set[i].check, memory_order_acquire);
        *value = atomic_load_explicit(&set[i].value, memory_order_relaxed);
        if ((check ^ *value) == key)
            return true;
    }
    return false;
}

static inline void word_cache_store(struct cached_word *entry, uint64_t check, uint64_t value)
{
    atomic_store_explicit(&entry->value, value, memory_order_relaxed);
    atomic_store_explicit(&entry->check, check, memory_order_release);
}

/* Pushes out the set's oldest entry. */
static inline void word_cache_put(struct cached_word *set, uint64_t key, uint64_t value)
{
    for (size_t i = WORD_CACHE_WAYS - 1; i > 0; i--)
        word_cache_store(&set[i], set[i - 1].check, set[i - 1].value);
    word_cache_store(set, key ^ value, value);
}

#endif
