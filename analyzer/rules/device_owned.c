#include "rules/device_owned.h"

#include "base/sorted.h"

#include <string.h>

enum { MOST_HAND_OVERS = 1 << 14, MOST_EXAMINED = 64, MOST_STORES = 256 };

/* A command that gives memory to the device, or back to the host. */
struct hand_over {
    struct command *command;
    struct operand operand;
    uint64_t first,
        end; /* the host's bytes that a map, or a transfer in place, brings up to date */
    bool is_held;
};

static void drop_oldest(struct device_owned *owned, size_t count)
{
    struct hand_over *items = owned->hand_overs.items;
    for (size_t i = 0; i < count; i++) {
        command_drop(items[i].command);
        memory_drop(items[i].operand.memory);
    }
    owned->hand_overs.count -= count;
    if (count)
        memmove(items, items + count, owned->hand_overs.count * sizeof *items);
}

static struct hand_over *add(struct device_owned *owned, const struct event *event,
                             const struct operand *operand)
{
    if (owned->hand_overs.count == MOST_HAND_OVERS)
        drop_oldest(owned, MOST_HAND_OVERS / 2);
    memory_share(operand->memory);
    ARRAY_PUSH(&owned->hand_overs, (struct hand_over){command_share(event->command), *operand,
                                                      .is_held = event->open > 1});
    return &owned->hand_overs.items[owned->hand_overs.count - 1];
}

static bool is_devices(const struct memory *memory)
{
    return memory && (memory->kind == MEMORY_SVM_COARSE || memory->kind == MEMORY_USM_DEVICE);
}

static bool meets(uint64_t first, uint64_t end, const struct trace_access *note)
{
    return first < note->address + note->size && note->address < end;
}

static bool is_in_array(const struct operand *operand, const struct trace_access *note)
{
    return operand->memory && operand->memory->is_on_host && operand->region.size &&
           meets(operand->region.start, region_end(&operand->region), note);
}

/* An object that wraps the array anew begins with what the array holds. */
static bool reads_stored_bytes(const struct event *event, const struct host_access *store)
{
    ARRAY_FOREACH (operand, &event->work.operands)
        if (is_in_array(operand, &store->note) &&
            operand->memory->root == store->owner.memory->root &&
            (operand->uses & USES_READING || event->command->kind == TRACE_MAP))
            return true;
    return false;
}

/* `refreshed` is what the command, a transfer in place, makes alike in the object and its array. */
static void settle_stores(struct device_owned *owned, struct host_accesses *accesses,
                          struct rules *rules, const struct event *event,
                          const struct hand_over *refreshed)
{
    size_t kept = 0;
    ARRAY_FOREACH (store, &owned->stores) {
        if (refreshed && meets(refreshed->first, refreshed->end, &store->note))
            host_access_drop(store);
        else if (!refreshed && reads_stored_bytes(event, store))
            host_accesses_report(accesses, rules, *store);
        else
            owned->stores.items[kept++] = *store;
    }
    owned->stores.count = kept;
}

static const struct hand_over *add_in_place(struct device_owned *owned, const struct event *event,
                                            const struct trace_enqueue *record)
{
    struct hand_over *added = add(owned, event, &(struct operand){0});
    for (size_t i = 0; i < record->region_count; i++) {
        struct region region;
        if (record->regions[i].space == TRACE_IN_POINTER &&
            memory_region(NULL, &record->regions[i], &region)) {
            added->first = region.start;
            added->end = region_end(&region);
        }
    }
    return added;
}

/* An unmap names its whole object, so it takes the bytes of its map if that is recent. */
static struct operand mapped_bytes(const struct device_owned *owned, const struct event *event,
                                   uint64_t pointer)
{
    if (!event->work.operands.count)
        return (struct operand){.argument = NO_ARGUMENT};
    const struct operand *own = event->work.operands.items;
    size_t count = event->command->kind == TRACE_UNMAP ? owned->hand_overs.count : 0;
    for (size_t age = 0; age < count && age < MOST_EXAMINED; age++) {
        const struct hand_over *map = &owned->hand_overs.items[count - 1 - age];
        if (map->command->kind == TRACE_MAP && map->first == pointer &&
            map->operand.memory == own->memory)
            return map->operand;
    }
    return *own;
}

void device_owned_note_command(struct device_owned *owned, struct host_accesses *accesses,
                               struct rules *rules, const struct event *event)
{
    const struct trace_enqueue *record = &rules->model.record->enqueue;
    const struct command *command = event->command;
    if (command->is_in_place) {
        settle_stores(owned, accesses, rules, event, add_in_place(owned, event, record));
        return;
    }
    settle_stores(owned, accesses, rules, event, NULL);
    if (command_maps_or_unmaps(command)) {
        struct operand operand = mapped_bytes(owned, event, record->mapped_pointer);
        struct hand_over *added = add(owned, event, &operand);
        added->first = record->mapped_pointer;
        added->end =
            record->mapped_pointer + (command->kind == TRACE_MAP ? record->mapped_size : 0);
        return;
    }
    ARRAY_FOREACH (operand, &event->work.operands)
        if (is_devices(operand->memory) ||
            (operand->memory && operand->memory->is_on_host && operand->uses & USES_WRITING))
            add(owned, event, operand);
}

/* The touch by which the command is surest to write the bytes. */
static bool find_write(const struct hand_over *hand_over, const struct trace_access *note,
                       struct touch *write)
{
    struct touch hit = {.region = {.start = note->address, .size = note->size}};
    touch_array touches = {0};
    bool found = false;
    if (region_normalize(&hit.region))
        touches_add(&touches, hand_over->command, &hand_over->operand);
    ARRAY_FOREACH (touch, &touches) {
        struct meeting meeting = touches_meet(touch, &hit);
        if (!touch_writes(touch) || meeting.kind == REGION_APART || (found && !write->doubt))
            continue;
        found = true;
        *write = *touch;
        write->doubt = meeting.doubt;
    }
    ARRAY_FREE(&touches);
    return found;
}

static bool is_released(const struct memory *root)
{
    return root->object.retained == 0 && root->live_views == 0;
}

/* The latest command that has written the bytes since they were last brought up to date. Sets
 * `is_written` if any has written to their array. */
static const struct hand_over *find_writer(const struct device_owned *owned,
                                           const struct trace_access *note, struct touch *write,
                                           bool *is_written)
{
    size_t examined = 0;
    for (size_t i = owned->hand_overs.count; i-- > 0 && examined < MOST_EXAMINED;) {
        const struct hand_over *hand_over = &owned->hand_overs.items[i];
        if (hand_over->first < hand_over->end && meets(hand_over->first, hand_over->end, note))
            return NULL;
        if (command_maps_or_unmaps(hand_over->command) || hand_over->command->is_void ||
            !is_in_array(&hand_over->operand, note) || is_released(hand_over->operand.memory->root))
            continue;
        *is_written = true;
        if (find_write(hand_over, note, write))
            return hand_over;
        examined++;
    }
    return NULL;
}

static const struct hand_over *find_last_user(const struct device_owned *owned,
                                              const struct memory *memory)
{
    for (size_t i = owned->hand_overs.count; i-- > 0;)
        if (owned->hand_overs.items[i].operand.memory == memory)
            return &owned->hand_overs.items[i];
    return NULL;
}

static struct hand_over *find_map_or_unmap(const struct device_owned *owned, uint64_t enqueue_ns)
{
    struct hand_over *items = owned->hand_overs.items;
    size_t count = owned->hand_overs.count;
    size_t i = COUNT_BELOW(items, count, command->site.time_ns, enqueue_ns);
    for (; i < count && items[i].command->site.time_ns == enqueue_ns; i++)
        if (command_maps_or_unmaps(items[i].command))
            return &items[i];
    return NULL;
}

void device_owned_note_pointer(struct device_owned *owned, const struct trace_record *record)
{
    struct hand_over *map = find_map_or_unmap(owned, record->entry_ns);
    if (!map)
        return;
    map->first = record->enqueue.mapped_pointer;
    map->end = map->first + record->enqueue.mapped_size;
}

/* Gives false if the access is allowed. `*hand_over` may be NULL for one that is not. */
static bool find_owner(struct device_owned *owned, const struct model *model,
                       const struct hand_over **hand_over, struct touch *owner)
{
    const struct trace_access *note = &model->record->access;
    if (note->custody == TRACE_DEVICE_RESULT) {
        bool is_written = false;
        *hand_over = find_writer(owned, note, owner, &is_written);
        owned->lifted_in_vain += !*hand_over && is_written;
        return *hand_over != NULL;
    }
    if (note->custody == TRACE_DEVICE_MEMORY) {
        owner->memory = memory_at(model, note->address);
        if (!is_devices(owner->memory) || owner->memory->object.retained == 0)
            return false;
        *hand_over = find_last_user(owned, owner->memory);
    } else {
        *hand_over = find_map_or_unmap(owned, note->enqueue_ns);
    }
    if (*hand_over) {
        touch_of_operand(owner, (*hand_over)->command, &(*hand_over)->operand);
        owner->doubt = NULL;
    }
    if (note->custody == TRACE_MAP_PENDING)
        return *hand_over && !command_has_ended((*hand_over)->command);
    return true;
}

void device_owned_judge(struct device_owned *owned, struct host_accesses *accesses,
                        struct rules *rules)
{
    const struct trace_access *note = &rules->model.record->access;
    const struct hand_over *hand_over;
    struct touch owner = {0};
    if (!find_owner(owned, &rules->model, &hand_over, &owner))
        return;
    bool is_early = note->custody == TRACE_MAP_PENDING ||
                    (note->custody == TRACE_DEVICE_RESULT && !command_has_ended(owner.command));
    struct host_access access = host_access_of_note(accesses, rules, &owner, is_early);
    access.is_held = is_early && hand_over->is_held;
    bool may_be_made_good =
        !is_early && note->deed != TRACE_LOADED && note->custody != TRACE_READ_MAPPING &&
        note->custody != TRACE_DEVICE_MEMORY && owner.memory && owner.memory->is_on_host;
    if (!may_be_made_good)
        host_accesses_report(accesses, rules, access);
    else if (owned->stores.count < MOST_STORES)
        ARRAY_PUSH(&owned->stores, access);
    else
        host_access_drop(&access);
}

/* A store over a result that no command reads again does no harm. */
void device_owned_finish(struct device_owned *owned, struct host_accesses *accesses,
                         struct rules *rules)
{
    ARRAY_FOREACH (store, &owned->stores) {
        if (store->note.custody == TRACE_DEVICE_RESULT && store->note.deed == TRACE_STORED)
            host_access_drop(store);
        else
            host_accesses_report(accesses, rules, *store);
    }
    ARRAY_FREE(&owned->stores);
    drop_oldest(owned, owned->hand_overs.count);
    ARRAY_FREE(&owned->hand_overs);
}
