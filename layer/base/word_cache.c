#include "base/word_cache.h"

static void store(struct cached_word *entry, uint64_t check, uint64_t value)
{
    atomic_store_explicit(&entry->value, value, memory_order_relaxed);
    atomic_store_explicit(&entry->check, check, memory_order_release);
}

static void push(struct cached_word *set, uint64_t key, uint64_t value)
{
    for (size_t i = WORD_CACHE_WAYS - 1; i > 0; i--)
        store(&set[i], set[i - 1].check, set[i - 1].value);
    store(set, key ^ value, value);
}

void word_cache_put(struct word_cache *cache, uint64_t key, uint64_t value)
{
    struct cached_word *set = cache->near[key >> (64 - WORD_CACHE_NEAR_BITS)];
    const struct cached_word *oldest = &set[WORD_CACHE_WAYS - 1];
    uint64_t old_check = oldest->check, old_value = oldest->value, old_key = old_check ^ old_value;
    if (old_key)
        push(cache->far[old_key >> (64 - WORD_CACHE_FAR_BITS)], old_key, old_value);
    push(set, key, value);
}
