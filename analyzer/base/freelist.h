/* Blocks that are made and dropped with every command. Each thread keeps them by size for reuse,
 * which costs a tenth of malloc and free, and keeps their order in memory. */
#ifndef CLRACE_BASE_FREELIST_H
#define CLRACE_BASE_FREELIST_H

#include "base/alloc.h"

#include <stdint.h>

enum { SPARE_STEP = 16, SPARE_LISTS = 128 };

struct spares {
    size_t bytes;
    struct spare_block {
        struct spare_block *next;
    } * lists[SPARE_LISTS];
};

extern _Thread_local struct spares spares;
extern const size_t spares_kept_bytes;

/* Frees what this thread keeps. */
void spares_free(void);

/* Asks for a block that will be needed soon. Any address will do. Unless it is inlined, gcc drops
 * a function that only prefetches. */
static inline __attribute__((always_inline)) void prefetch_block(const void *block, size_t size)
{
    enum { CACHE_LINE = 64 };
#pragma GCC unroll 4
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)block + offset));
}

static inline size_t spare_index(size_t size)
{
    return (size + SPARE_STEP / 2 - 1) / SPARE_STEP;
}

/* What a block of that size really holds. glibc wastes nothing on these sizes. */
static inline size_t spare_room(size_t size)
{
    return spare_index(size) * SPARE_STEP + SPARE_STEP / 2;
}

/* Not zeroed. It is an ordinary block, so realloc and free take it too. */
static inline void *spare_take(size_t size)
{
    size_t index = spare_index(size);
    struct spare_block *block = index < SPARE_LISTS ? spares.lists[index] : NULL;
    if (!block)
        return alloc_bytes(spare_room(size));
    spares.lists[index] = block->next;
    spares.bytes -= spare_room(size);
    __builtin_prefetch(block->next);
    return block;
}

/* `size` is that with which it was taken. */
static inline void spare_give(void *block, size_t size)
{
    size_t index = spare_index(size);
    if (index >= SPARE_LISTS) {
        free(block);
        return;
    }
    ((struct spare_block *)block)->next = spares.lists[index];
    spares.lists[index] = block;
    spares.bytes += spare_room(size);
    if (spares.bytes > spares_kept_bytes)
        spares_free();
}

#endif
