/* Blocks that are made and dropped with every command. Each thread keeps them by size for reuse,
 * which costs a tenth of malloc and free, and keeps their order in memory. */
#ifndef CLRACE_BASE_FREELIST_H
#define CLRACE_BASE_FREELIST_H

#include "base/alloc.h"

#include <stdint.h>

enum { FREELIST_STEP = 16, FREELIST_LISTS = 128 };

struct freelist {
    size_t bytes;
    struct freelist_block {
        struct freelist_block *next;
    } * lists[FREELIST_LISTS];
};

extern _Thread_local struct freelist freelist;
extern const size_t freelist_kept_bytes;

/* Frees what this thread keeps. */
void freelist_free(void);

/* Asks for a block that will be needed soon. Any address will do. Unless it is inlined, gcc drops
 * a function that only prefetches. */
static inline __attribute__((always_inline)) void prefetch_block(const void *block, size_t size)
{
    enum { CACHE_LINE = 64 };
#pragma GCC unroll 4
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)block + offset));
}

static inline size_t freelist_index(size_t size)
{
    return (size + FREELIST_STEP / 2 - 1) / FREELIST_STEP;
}

/* What a block of that size really holds. glibc wastes nothing on these sizes. */
static inline size_t freelist_room(size_t size)
{
    return freelist_index(size) * FREELIST_STEP + FREELIST_STEP / 2;
}

/* Not zeroed. It is an ordinary block, so realloc and free take it too. */
static inline void *freelist_take(size_t size)
{
    size_t index = freelist_index(size);
    struct freelist_block *block = index < FREELIST_LISTS ? freelist.lists[index] : NULL;
    if (!block)
        return alloc_bytes(freelist_room(size));
    freelist.lists[index] = block->next;
    freelist.bytes -= freelist_room(size);
    __builtin_prefetch(block->next);
    return block;
}

/* `size` is that with which it was taken. */
static inline void freelist_give(void *block, size_t size)
{
    size_t index = freelist_index(size);
    if (index >= FREELIST_LISTS) {
        free(block);
        return;
    }
    ((struct freelist_block *)block)->next = freelist.lists[index];
    freelist.lists[index] = block;
    freelist.bytes += freelist_room(size);
    if (freelist.bytes > freelist_kept_bytes)
        freelist_free();
}

#endif
