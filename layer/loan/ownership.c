#include "loan/ownership.h"

#include "loan/backing.h"
#include "loan/guard/guards.h"
#include "loan/guard/quiet.h"
#include "loan/lender.h"
#include "loan/views.h"
#include "record/file.h"

enum { MOST_ARGUMENT_GUARDS = 16 };

static struct arena arena = {.limit = 1 << 20};

static struct guard guard_of(const struct trace_record *record, enum trace_custody custody,
                             struct area area, uint64_t object)
{
    struct guard guard = {.area = area,
                          .custody = custody,
                          .forbids_loads = custody != TRACE_READ_MAPPING,
                          .actor = record->actor,
                          .enqueue_ns = record->entry_ns,
                          .object = object};
    lender_place_guard(&guard);
    return guard;
}

static uint64_t raise_unless_mapped(const struct guard *guard)
{
    guards_lock();
    bool is_mapped = views_overlap(guard->area.start, area_end(&guard->area),
                                   guard->custody == TRACE_READ_MAPPING);
    uint64_t serial = is_mapped ? 0 : guards_add(guard);
    guards_unlock();
    return serial;
}

/* Gives false unless the address lies in coarse SVM or device USM. */
static bool find_device_block(uint64_t address, struct area *area)
{
    spin_lock(&order_lock);
    const struct range *block = backing_find_block(DRIVER_DEVICES, address);
    if (block)
        *area = area_of_range(block->start, block->end - block->start);
    spin_unlock(&order_lock);
    return block != NULL;
}

static void cut(uint64_t start, uint64_t end)
{
    guards_lock();
    guards_cut(start, end);
    guards_unlock();
}

static bool wraps_array(uint64_t object)
{
    spin_lock(&order_lock);
    bool wraps = object && backing_find(object);
    spin_unlock(&order_lock);
    return wraps;
}

/* Raised before the driver can free the memory, which would then lift it. */
uint64_t ownership_before_unmap(const struct trace_record *record)
{
    struct view view;
    struct area block;
    bool is_svm = !record->enqueue.object;
    if (is_svm && !find_device_block(record->enqueue.mapped_pointer, &block))
        return 0;
    guards_lock();
    bool was_open = views_close(record->enqueue.object, record->enqueue.mapped_pointer, &view);
    if (was_open && is_svm && !views_overlap(block.start, area_end(&block), false))
        view = (struct view){.start = block.start, .end = area_end(&block)};
    if (was_open)
        guards_cut(view.start, view.end);
    guards_unlock();
    if (!was_open)
        return 0;
    struct guard guard = guard_of(record, is_svm ? TRACE_DEVICE_MEMORY : TRACE_UNMAPPED,
                                  area_of_range(view.start, view.end - view.start), view.object);
    guard.is_wrapped = wraps_array(view.object);
    return raise_unless_mapped(&guard);
}

/* Like raise_unless_mapped, but a guard that is there already stands for the new one too. */
static void raise_once(const struct trace_record *record, struct guard guard)
{
    bool is_there = false;
    guards_lock();
    for (const struct guard *other = guards; other < guards + guard_count; other++)
        is_there |= other->custody == guard.custody && other->area.start == guard.area.start &&
                    other->area.size == guard.area.size &&
                    (guard.needs_change || !other->needs_change);
    guards_unlock();
    if (is_there)
        return;
    struct guard placed = guard_of(record, guard.custody, guard.area, guard.object);
    placed.needs_change = guard.needs_change;
    placed.is_wrapped = guard.custody == TRACE_DEVICE_RESULT;
    raise_unless_mapped(&placed);
}

/* Only the analyzer knows whether a kernel writes an argument. A correct program may read the array
 * of an input, and should not fault; so the guard waits for a change where one would show. */
static bool draft_argument(struct guard *draft, struct value value)
{
    if (value.layout == value_layout(sizeof(void *), TRACE_ARG_POINTER)) {
        const struct range *block = backing_find_block(DRIVER_DEVICES, value.word);
        if (block)
            *draft = (struct guard){area_of_range(block->start, block->end - block->start),
                                    TRACE_DEVICE_MEMORY, .object = 0};
        return block != NULL;
    }
    const struct backing *object = value_may_be_handle(value) ? backing_find(value.word) : NULL;
    if (!object || object->is_read_only || !object->size ||
        backing_find_block(DRIVER_SHARED, object->start))
        return false;
    *draft = (struct guard){area_of_range(object->start, object->size), TRACE_DEVICE_RESULT,
                            .object = value.word,
                            .needs_change = !object->is_write_only && quiet_has_only_processors()};
    return true;
}

void ownership_before_launch(const struct trace_record *record, struct live_kernel *kernel)
{
    struct guard drafts[MOST_ARGUMENT_GUARDS];
    size_t count = 0;
    bool has_more = false;
    spin_lock(&order_lock);
    spin_lock(&kernel->lock);
    for (uint32_t i = 0; i < kernel->argument_capacity; i++) {
        struct guard draft;
        if (!draft_argument(&draft, kernel->arguments[i].value))
            continue;
        if (count < MOST_ARGUMENT_GUARDS)
            drafts[count++] = draft;
        else
            has_more = true;
    }
    spin_unlock(&kernel->lock);
    spin_unlock(&order_lock);
    for (size_t i = 0; i < count; i++)
        raise_once(record, drafts[i]);
    if (has_more)
        file_count_unguarded(FORMAT_TOO_MANY);
}

/* Any release may be the last, after which the memory can be anyone's. */
void ownership_before_release(struct trace_handle object)
{
    struct area area = {0};
    if (object.type == TRACE_OBJECT_ALLOCATION)
        find_device_block(object.address, &area);
    spin_lock(&order_lock);
    const struct backing *array =
        object.type == TRACE_OBJECT_MEMORY ? backing_find(object.address) : NULL;
    if (array)
        area = area_of_range(array->start, array->size);
    spin_unlock(&order_lock);

    guards_lock();
    if (area.size)
        guards_cut(area.start, area_end(&area));
    for (size_t i = guard_count; i-- > 0;)
        if (guards[i].object == object.address && object.address)
            guards_remove(&guards[i]);
    guards_unlock();
}

void ownership_after_creation(const struct trace_record *record)
{
    const struct trace_create *create = &record->create;
    uint64_t handle = create->object.address;
    if (create->object.type == TRACE_OBJECT_MEMORY) {
        guards_lock();
        views_forget_object(handle);
        guards_unlock();
    }
    if (create->object.type != TRACE_OBJECT_ALLOCATION || !create->allocation.size)
        return;
    guards_lock();
    guards_cut(handle, handle + create->allocation.size);
    /* A block can be freed while it is mapped. */
    for (struct view view; views_close(0, handle, &view);)
        continue;
    guards_unlock();
    struct area block;
    if (find_device_block(handle, &block))
        raise_once(record, (struct guard){block, TRACE_DEVICE_MEMORY, .object = 0});
}

struct pending_map {
    struct dependant dependant;
    uint64_t serial;
};

static void end_pending_map(struct dependant *dependant)
{
    struct pending_map *map = (struct pending_map *)dependant;
    guards_end(map->serial);
    arena_give(&arena, map, sizeof *map);
}

static const struct dependant_class pending_map_class = {.dispose = end_pending_map};

static void guard_until_complete(const struct guard *guard, struct order_call *order)
{
    struct pending_map *map = arena_take(&arena, sizeof *map);
    if (!map) {
        file_count_unguarded(FORMAT_TOO_MANY);
        return;
    }
    *map = (struct pending_map){{.class = &pending_map_class}, raise_unless_mapped(guard)};
    spin_lock(&order_lock);
    order_depend(order, &map->dependant);
    spin_unlock(&order_lock);
}

void ownership_after_map(const struct trace_record *record, struct order_call *order)
{
    const struct trace_enqueue *map = &record->enqueue;
    struct area area = area_of_range(map->mapped_pointer, map->mapped_size), block;
    if (!area.size || !map->region_count)
        return;
    bool is_svm = map->regions[0].space == TRACE_IN_POINTER;
    if (is_svm && !find_device_block(area.start, &block))
        return;
    struct view view = {area.start, area_end(&area), is_svm ? 0 : map->regions[0].base,
                        map->regions[0].writes};
    cut(view.start, view.end);
    struct guard guard = guard_of(record, TRACE_MAP_PENDING, area, view.object);
    if (!map->blocking)
        guard_until_complete(&guard, order);
    guard.custody = TRACE_READ_MAPPING;
    guard.forbids_loads = false;
    if (!view.writes)
        raise_unless_mapped(&guard);
    guards_lock();
    views_open(view);
    if (views_have_overflowed())
        file_count_unguarded(FORMAT_TOO_MANY);
    guards_unlock();
}

/* A transfer between an object and its own array makes the two alike, without a map. */
void ownership_after_transfer(const struct trace_record *record)
{
    const struct trace_enqueue *transfer = &record->enqueue;
    if (!backing_has_objects || transfer->region_count > 2)
        return;
    struct area areas[2];
    bool is_on_host[2] = {false, false};
    spin_lock(&order_lock);
    for (size_t i = 0; i < transfer->region_count; i++)
        is_on_host[i] = transfer->regions[i].space != TRACE_IN_OBJECT &&
                        backing_locate(&transfer->regions[i], &areas[i]);
    spin_unlock(&order_lock);
    bool is_in_place = is_on_host[0] && is_on_host[1] && areas[0].start == areas[1].start;
    for (size_t i = 0; i < transfer->region_count; i++) {
        const struct trace_region *region = &transfer->regions[i];
        if (is_on_host[i] && is_in_place)
            cut(areas[i].start, area_end(&areas[i]));
        else if (is_on_host[i] && region->writes && region->space != TRACE_IN_POINTER)
            raise_once(record,
                       (struct guard){areas[i], TRACE_DEVICE_RESULT, .object = region->base});
    }
}
