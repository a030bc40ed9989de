#include "history/contents.h"

static bool covers(const struct content *content, const struct memory *memory, uint64_t capture)
{
    const struct memory *own = content->memory;
    if (memory->kind == MEMORY_VARIABLE)
        return own == memory;
    return content->capture == capture &&
           (own->root == memory->root || (own->is_on_host && memory->is_on_host)) &&
           memory_overlaps(own, memory);
}

/* The newest comes last. */
const struct content *contents_find(const content_list *contents, const struct memory *memory,
                                    uint64_t capture)
{
    for (size_t i = contents->count; i-- > 0;)
        if (covers(&contents->items[i], memory, capture))
            return &contents->items[i];
    return NULL;
}

static void drop(content_list *contents, size_t index)
{
    struct content *content = &contents->items[index];
    memory_drop(content->memory);
    free(content->bytes);
    memmove(content, content + 1, (--contents->count - index) * sizeof *content);
}

void contents_set(content_list *contents, struct memory *memory, uint64_t capture,
                  const void *bytes)
{
    struct content content = {memory_share(memory), memory->kind == MEMORY_VARIABLE ? 0 : capture,
                              bytes ? alloc_copy(bytes, memory->size) : NULL};
    for (size_t i = contents->count; i-- > 0;)
        if (contents->items[i].memory == memory)
            drop(contents, i);
    ARRAY_PUSH(contents, content);
}

void contents_keep_capture(content_list *contents, uint64_t capture)
{
    for (size_t i = contents->count; i-- > 0;)
        if (contents->items[i].capture && contents->items[i].capture != capture)
            drop(contents, i);
}

void contents_free(content_list *contents)
{
    while (contents->count)
        drop(contents, contents->count - 1);
    ARRAY_FREE(contents);
}
