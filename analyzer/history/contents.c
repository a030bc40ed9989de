#include "history/contents.h"

#include <sys/param.h>

/* Writes the part of the content that lies in the object. */
static void scatter(char *bytes, const struct memory *memory, const struct content *content)
{
    size_t period;
    const char *from = g_bytes_get_data(content->bytes, &period);
    struct region row;
    for (uint64_t done = 0; period && (row = region_row_from(&content->region, done)).size;
         done += row.size) {
        uint64_t end = MIN(row.start + row.size, memory->offset + memory->size);
        for (uint64_t at = MAX(row.start, memory->offset), length; at < end; at += length) {
            size_t phase = (done + at - row.start) % period;
            length = MIN(end - at, period - phase);
            memcpy(bytes + (at - memory->offset), from + phase, length);
        }
    }
}

static bool lies_within(const struct region *inner, struct region outer)
{
    return !outer.stride_count && outer.start <= inner->start &&
           region_end(inner) <= region_end(&outer);
}

/* 0 unless it fits into the object. */
static uint64_t count_bytes(const struct operand *operand)
{
    uint64_t count = operand->region.size;
    for (uint32_t i = 0; i < operand->region.stride_count; i++)
        if (__builtin_mul_overflow(count, operand->region.strides[i].count, &count))
            return 0;
    return count <= operand->memory->size &&
                   lies_within(&operand->region, memory_whole(operand->memory))
               ? count
               : 0;
}

static bool concerns(const struct content *content, const struct memory *memory, uint64_t capture)
{
    const struct memory *own = content->memory;
    if (memory->kind == MEMORY_VARIABLE)
        return own == memory;
    return content->capture == capture &&
           (own->root == memory->root || (own->is_on_host && memory->is_on_host)) &&
           content->region.start < memory->offset + memory->size &&
           memory->offset < region_end(&content->region);
}

bool contents_have_changed(const content_list *contents, const struct memory *memory,
                           uint64_t capture)
{
    ARRAY_FOREACH (content, contents)
        if (concerns(content, memory, capture))
            return true;
    return false;
}

void *contents_assemble(const content_list *contents, const struct memory *memory, uint64_t capture,
                        const struct captured_object *captured)
{
    bool is_known = captured && captured->bytes && captured->size == memory->size;
    if (!is_known && memory->kind != MEMORY_VARIABLE)
        return NULL;
    char *bytes = is_known ? alloc_copy(captured->bytes, memory->size) : alloc_bytes(memory->size);
    struct region whole = memory_whole(memory);
    ARRAY_FOREACH (content, contents) {
        if (!concerns(content, memory, capture))
            continue;
        is_known = content->bytes && (is_known || lies_within(&whole, content->region));
        if (is_known)
            scatter(bytes, memory, content);
    }
    if (is_known)
        return bytes;
    free(bytes);
    return NULL;
}

static void drop(content_list *contents, size_t index)
{
    struct content *content = &contents->items[index];
    memory_drop(content->memory);
    g_bytes_unref(content->bytes);
    memmove(content, content + 1, (--contents->count - index) * sizeof *content);
}

/* Takes over `bytes`. */
static void add(content_list *contents, struct memory *memory, struct region region,
                uint64_t capture, GBytes *bytes)
{
    struct content content = {memory_share(memory), region,
                              memory->kind == MEMORY_VARIABLE ? 0 : capture, bytes};
    for (size_t i = contents->count; i-- > 0;)
        if (concerns(&contents->items[i], memory, capture) &&
            lies_within(&contents->items[i].region, region))
            drop(contents, i);
    ARRAY_PUSH(contents, content);
}

void contents_set(content_list *contents, struct memory *memory, uint64_t capture,
                  const void *bytes)
{
    add(contents, memory, memory_whole(memory), capture,
        bytes ? g_bytes_new(bytes, memory->size) : NULL);
}

static GBytes *gather(const content_list *contents, const struct operand *from, uint64_t size,
                      uint64_t capture, const struct capture *objects)
{
    const struct memory *memory = from->memory;
    char *bytes = memory && count_bytes(from) == size
                      ? contents_assemble(contents, memory, capture,
                                          capture_find(objects, memory->object.address))
                      : NULL;
    if (!bytes)
        return NULL;
    char *packed = alloc_bytes(size);
    struct region row;
    for (uint64_t done = 0; (row = region_row_from(&from->region, done)).size; done += row.size)
        memcpy(packed + done, bytes + (row.start - memory->offset), row.size);
    free(bytes);
    return g_bytes_new_take(packed, size);
}

void contents_transfer(content_list *contents, const struct work *work, uint64_t capture,
                       const struct capture *objects)
{
    const struct operand *from = work->operands.items;
    ARRAY_FOREACH (to, &work->operands) {
        if (!to->memory || !(to->uses & USES_WRITING))
            continue;
        uint64_t size = objects ? count_bytes(to) : 0;
        GBytes *bytes = NULL;
        if (size && work->pattern)
            bytes = g_bytes_ref(work->pattern);
        else if (size && from->uses == KERNEL_READS)
            bytes = gather(contents, from, size, capture, objects);
        add(contents, to->memory, to->region, capture, bytes);
    }
}

void contents_end_run(content_list *contents, uint64_t capture)
{
    for (size_t i = contents->count; i-- > 0;)
        if (contents->items[i].capture == capture)
            drop(contents, i);
}

void contents_free(content_list *contents)
{
    while (contents->count)
        drop(contents, contents->count - 1);
    ARRAY_FREE(contents);
}
