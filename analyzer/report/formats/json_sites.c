#include "report/formats/json_sites.h"

#include "report/formats/json_values.h"

static json_t *unless_zero(uint64_t number)
{
    return number ? json_from_unsigned(number) : json_null();
}

static json_t *from_excerpt(const struct excerpt *excerpt)
{
    return excerpt ? json_pack("{sIso}", "first_line", (json_int_t)excerpt->first_line, "lines",
                               json_from_texts(excerpt->lines, excerpt->count))
                   : NULL;
}

json_t *json_from_stack(const struct stack *stack, bool with_excerpts)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = &stack->frames[i];
        json_array_append_new(frames,
                              json_pack("{ss? ss? so ss? so sb sb sb so*}", "function",
                                        frame->function, "file", frame->file, "line",
                                        unless_zero(frame->line), "module", frame->module, "offset",
                                        unless_zero(frame->offset), "own", frame->is_own, "inlined",
                                        frame->is_inlined, "script", frame->is_script, "excerpt",
                                        with_excerpts ? from_excerpt(frame->excerpt) : NULL));
    }
    return frames;
}

static json_t *from_source(const struct frame *source, bool with_excerpts)
{
    if (!source->line)
        return NULL;
    return json_pack("{ss sI ss? so*}", "file", source->file, "line", (json_int_t)source->line,
                     "text", source->excerpt ? excerpt_text(source->excerpt) : NULL, "excerpt",
                     with_excerpts ? from_excerpt(source->excerpt) : NULL);
}

static json_t *from_range(uint64_t first, uint64_t end, bool is_doubtful)
{
    return first < end
               ? json_pack("{so so so*}", "first", json_from_unsigned(first), "end",
                           json_from_unsigned(end), "possible", is_doubtful ? json_true() : NULL)
               : NULL;
}

static json_t *from_bytes(const struct finding_site *site)
{
    const struct region *region = &site->bytes;
    if (!region->size)
        return NULL;
    json_t *range = from_range(region->start, region_end(region), site->has_doubtful_bytes);
    if (!region->stride_count)
        return range;
    json_t *strides = json_array();
    for (uint32_t i = 0; i < region->stride_count; i++)
        json_array_append_new(
            strides, json_pack("{so so}", "stride", json_from_unsigned(region->strides[i].stride),
                               "count", json_from_unsigned(region->strides[i].count)));
    json_object_update_new(
        range, json_pack("{so so}", "run", json_from_unsigned(region->size), "strides", strides));
    return range;
}

static json_t *from_point(const uint64_t *numbers, uint32_t dimensions)
{
    json_t *point = json_array();
    for (uint32_t d = 0; d < dimensions; d++)
        json_array_append_new(point, json_from_unsigned(numbers[d]));
    return point;
}

static json_t *from_items(const struct spot *spot, uint32_t dimensions)
{
    json_t *items = spot->item_count ? json_array() : NULL;
    for (size_t i = 0; i < spot->item_count; i++)
        json_array_append_new(items,
                              json_pack("{so ss*}", "id", from_point(spot->items[i].id, dimensions),
                                        "deed", spot->items[i].deed));
    return items;
}

static json_t *from_access(const struct spot_access *access)
{
    if (!access->object)
        return NULL;
    if (!access->dimensions)
        return json_pack("{ss sI so so}", "object", access->object, "offset",
                         (json_int_t)access->offset, "size", json_from_unsigned(access->size),
                         "object_size", json_from_unsigned(access->object_size));
    json_t *index = json_array();
    for (uint32_t d = 0; d < access->dimensions; d++)
        json_array_append_new(index, json_integer(access->index[d]));
    return json_pack("{ss so so}", "object", access->object, "index", index, "extent",
                     from_point(access->extent, access->dimensions));
}

static json_t *from_site(const struct finding_site *site, uint32_t dimensions, bool with_excerpts)
{
    const struct spot *spot = &site->spot;
    return json_pack(
        "{ss ss* ss? ss* sI so* so so* so* so* so* so* so so*}", "role", site->role, "detail",
        site->detail, "call", site->call, "kernel", site->kernel, "thread",
        (json_int_t)site->thread, "queue", site->queue ? json_integer(site->queue) : NULL,
        "time_ns", json_from_unsigned(site->time_ns), "bytes", from_bytes(site), "work_items",
        from_items(spot, dimensions), "group",
        spot->is_of_group ? from_point(spot->group, dimensions) : NULL, "access",
        from_access(&spot->access), "source", from_source(&site->source, with_excerpts), "stack",
        json_from_stack(site->stack, with_excerpts), "next_launch_stack",
        site->nearby_stack->count ? json_from_stack(site->nearby_stack, with_excerpts) : NULL);
}

json_t *json_from_sites(const struct finding *finding, bool with_excerpts)
{
    json_t *sites = json_array();
    ARRAY_FOREACH (site, &finding->sites)
        json_array_append_new(sites, from_site(site, finding->shape.dimensions, with_excerpts));
    return sites;
}

json_t *json_from_storage(const struct finding *finding)
{
    if (!finding->storage_size)
        return NULL;
    return json_pack(
        "{ss* so so*}", "name", finding->storage_name, "size",
        json_from_unsigned(finding->storage_size), "overlap",
        from_range(finding->overlap_first, finding->overlap_end, finding->has_doubtful_overlap));
}

json_t *json_from_shape(const struct launch_shape *shape)
{
    if (!shape->dimensions)
        return NULL;
    return json_pack("{so so so*}", "offset", from_point(shape->offset, shape->dimensions),
                     "global", from_point(shape->global, shape->dimensions), "local",
                     shape->local[0] ? from_point(shape->local, shape->dimensions) : NULL);
}
