/* Words remembered under 64-bit keys, without a lock. A reader that meets half of a write finds
 * that the two fields do not fit its key, and takes it for a miss. */
#ifndef CLRACE_BASE_WORD_CACHE_H
#define CLRACE_BASE_WORD_CACHE_H

#include "base/arena.h"

enum { WORD_CACHE_WAYS = 4, WORD_CACHE_NEAR_BITS = 8, WORD_CACHE_FAR_BITS = 14 };

struct cached_word {
    _Atomic uint64_t check, value;
};

/* Most programs fit the near sets, and so pay for a few pages only. What those push out goes to the
 * far ones. In each set the newest word is first. */
struct word_cache {
    WHOLE_PAGES struct cached_word near[1 << WORD_CACHE_NEAR_BITS][WORD_CACHE_WAYS];
    struct cached_word far[1 << WORD_CACHE_FAR_BITS][WORD_CACHE_WAYS];
};

/* For an address that keeps its meaning while the epoch lasts. */
static inline uint64_t word_cache_key(uint64_t address, uint64_t epoch)
{
    return address * UINT64_C(0x9e3779b97f4a7c15) + epoch * UINT64_C(0xd6e8feb86659fd93);
}

static inline bool word_set_get(const struct cached_word *set, uint64_t key, uint64_t *value)
{
    for (size_t i = 0; i < WORD_CACHE_WAYS; i++) {
        uint64_t check = atomic_load_explicit(&set[i].check, memory_order_acquire);
        *value = atomic_load_explicit(&set[i].value, memory_order_relaxed);
        if ((check ^ *value) == key)
            return true;
    }
    return false;
}

/* A key is not 0, and its top bits are well mixed. */
static inline bool word_cache_get(const struct word_cache *cache, uint64_t key, uint64_t *value)
{
    const struct cached_word *set = cache->near[key >> (64 - WORD_CACHE_NEAR_BITS)];
    return word_set_get(set, key, value) ||
           (set[WORD_CACHE_WAYS - 1].check &&
            word_set_get(cache->far[key >> (64 - WORD_CACHE_FAR_BITS)], key, value));
}

void word_cache_put(struct word_cache *cache, uint64_t key, uint64_t value);

#endif
