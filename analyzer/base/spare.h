/* Blocks that are made and dropped with every command. Each thread keeps a few of each size for
 * reuse, which costs a tenth of a call to malloc. They are ordinary blocks, so realloc takes them.
 */
#ifndef CLRACE_BASE_SPARE_H
#define CLRACE_BASE_SPARE_H

#include "base/alloc.h"

enum { SPARE_STEP = 16, SPARE_LISTS = 128 };

struct spare_list {
    struct spare_block {
        struct spare_block *next;
    } * first;
    size_t bytes;
};

extern _Thread_local struct spare_list spare_lists[SPARE_LISTS];
extern const size_t spare_kept_bytes; /* per list */

static inline size_t spare_index(size_t size)
{
    return (size + SPARE_STEP / 2 - 1) / SPARE_STEP;
}

/* What a block of that size really holds. glibc wastes nothing on these sizes. */
static inline size_t spare_room(size_t size)
{
    return spare_index(size) * SPARE_STEP + SPARE_STEP / 2;
}

/* Not zeroed. */
static inline void *spare_take(size_t size)
{
    size_t index = spare_index(size);
    struct spare_block *block = index < SPARE_LISTS ? spare_lists[index].first : NULL;
    if (!block)
        return alloc_bytes(spare_room(size));
    spare_lists[index].first = block->next;
    spare_lists[index].bytes -= spare_room(size);
    return block;
}

/* `size` is that with which it was taken. */
static inline void spare_give(void *block, size_t size)
{
    size_t index = spare_index(size);
    if (index >= SPARE_LISTS || spare_lists[index].bytes >= spare_kept_bytes) {
        free(block);
        return;
    }
    ((struct spare_block *)block)->next = spare_lists[index].first;
    spare_lists[index].first = block;
    spare_lists[index].bytes += spare_room(size);
}

/* Frees what this thread keeps. */
void spares_free(void);

#endif
