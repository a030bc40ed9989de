#include "model/objects/device_address.h"

void device_address_learn(struct model *model, const struct trace_query_handles *record)
{
    enum { MAX_DEVICES = 64 };
    struct memory *buffer = record->holder.type == TRACE_OBJECT_MEMORY
                                ? (struct memory *)objects_find(&model->objects, record->holder)
                                : NULL;
    if (!buffer || buffer->device_ranges.count > 0)
        return;
    for (size_t i = 0; i < record->handles.count && i < MAX_DEVICES; i++) {
        uint64_t first = record->handles.items[i];
        if (first && first < first + buffer->size)
            ARRAY_PUSH(&buffer->device_ranges,
                       (struct device_range){{first, first + buffer->size, 1}, buffer});
    }
    ARRAY_FOREACH (range, &buffer->device_ranges)
        span_insert(&model->objects.device_ranges, &range->span);
}

struct address_search {
    struct memory *found;
    unsigned visits;
};

/* A pointer into a sub-buffer may roam all of its parent, if the program knows where that lies. */
static bool visit(void *context, struct span *span)
{
    enum { MAX_VISITS = 64 };
    struct address_search *search = context;
    struct memory *buffer = CONTAINER_OF(span, struct device_range, span)->buffer,
                  *found = search->found;
    if (!found || (object_is_valid(&buffer->object) &&
                   (!object_is_valid(&found->object) || found->parent == buffer)))
        search->found = buffer;
    return ++search->visits < MAX_VISITS;
}

struct memory *device_address_find(const struct model *model, uint64_t address)
{
    struct address_search search = {0};
    span_search(model->objects.device_ranges,
                &(struct span_search){address, address + 1, 0, visit, &search});
    return search.found;
}

uint64_t device_address_offset(const struct memory *buffer, uint64_t address)
{
    const struct device_range *range = buffer->device_ranges.items;
    for (; address < range->span.first || address >= range->span.end; range++)
        INVARIANT(range + 1 < buffer->device_ranges.items + buffer->device_ranges.count);
    return address - range->span.first;
}
