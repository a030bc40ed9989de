#include "history/history.h"

#include "base/sorted.h"
#include "history/access_group.h"

#include <utlist.h>

struct slot {
    const struct timeline *timeline;
    uint64_t last; /* the greatest position in the group */
    struct access_group *group;
};

typedef ARRAY(struct slot) slot_array;

struct space {
    struct memory *root; /* NULL for the host's */
    slot_array slots[2]; /* reads, writes; each by the address of the timeline */
    uint64_t device;
    bool has_many_devices;
    struct command *leader; /* follows every access here, or NULL */
    struct space *prev, *next;
};

static struct space **space_of(struct history *history, const struct memory *memory)
{
    return memory && !memory->is_on_host ? &memory->root->space : &history->host;
}

/* How far along the slot's timeline the viewpoint knows. */
static inline uint64_t reach(const struct slot *slot, struct viewpoint viewpoint, uint32_t *cursor)
{
    if (slot->timeline == viewpoint.own.timeline)
        return viewpoint.own.at + 1;
    uint64_t known = clock_reach_next(viewpoint.order->guaranteed, slot->timeline, cursor);
    const struct command *leader = known < slot->last ? slot->group->leader : NULL;
    return leader && viewpoint_knows(viewpoint, leader->chain) ? slot->last : known;
}

static void set_leader(struct space *space, struct command *command)
{
    struct command *previous = space->leader;
    space->leader = command ? command_share(command) : NULL;
    command_drop(previous);
}

static bool has_unordered(const struct space *space, bool writes, struct viewpoint viewpoint)
{
    for (int mode = !writes; mode < 2; mode++) {
        uint32_t cursor = 0;
        ARRAY_FOREACH (slot, &space->slots[mode])
            if (reach(slot, viewpoint, &cursor) < slot->last)
                return true;
    }
    return false;
}

bool history_may_conflict(struct history *history, const struct event *event,
                          const struct operand *operand)
{
    struct space *space = *space_of(history, operand->memory);
    struct viewpoint viewpoint = event_viewpoint(event);
    if (!space)
        return false;
    bool writes = operand->uses & USES_WRITING;
    bool follows_leader = space->leader && command_is_known(space->leader, viewpoint);
    if (!follows_leader && has_unordered(space, writes, viewpoint))
        return true;
    if (follows_leader || writes)
        set_leader(space, event->command);
    return false;
}

bool history_has_other_device(struct history *history, const struct memory *memory,
                              const struct command *command)
{
    const struct space *space = *space_of(history, memory);
    return space && (space->has_many_devices || space->device != device_of(command));
}

void history_search(struct history *history, const struct history_search *search)
{
    const struct space *space = *space_of(history, search->touch->memory);
    for (int mode = 1; space && mode >= !touch_writes(search->touch); mode--) {
        uint32_t cursor = 0;
        ARRAY_FOREACH (slot, &space->slots[mode]) {
            if (access_group_is_apart(slot->group, search))
                continue;
            uint64_t known = reach(slot, search->viewpoint, &cursor);
            if (known < slot->last)
                access_group_search(history, slot->group, slot->timeline, known, search);
        }
    }
}

static void destroy_group(struct history *history, struct access_group *group)
{
    access_group_forget(history, group, UINT64_MAX);
    command_drop(group->leader);
    free(group);
}

/* Drops the groups that no search needs any more. */
static void prune(struct history *history, slot_array *slots)
{
    size_t kept = 0;
    ARRAY_FOREACH (slot, slots) {
        bool is_spent =
            slot->group->count == 0 && slot->group->lost_until <= slot->timeline->completed;
        if (is_spent || slot->last <= slot->timeline->floor)
            destroy_group(history, slot->group);
        else
            slots->items[kept++] = *slot;
    }
    history->bytes -= (slots->count - kept) * (sizeof(struct slot) + sizeof(struct access_group));
    slots->count = kept;
}

static size_t slot_index(const slot_array *slots, const struct timeline *timeline)
{
    return COUNT_BELOW(slots->items, slots->count, timeline, timeline);
}

static struct slot *slot_for(struct history *history, slot_array *slots,
                             const struct timeline *timeline)
{
    size_t index = slot_index(slots, timeline);
    if (index < slots->count && slots->items[index].timeline == timeline)
        return &slots->items[index];
    prune(history, slots);
    index = slot_index(slots, timeline);
    ARRAY_INSERT(slots, index,
                 (struct slot){.timeline = timeline, .group = NEW(struct access_group)});
    history->bytes += sizeof(struct slot) + sizeof(struct access_group);
    return &slots->items[index];
}

static struct space *space_for(struct history *history, const struct touch *touch)
{
    struct space **space = space_of(history, touch->memory);
    if (!*space) {
        *space = NEW(struct space);
        (*space)->root = space == &history->host ? NULL : memory_share(touch->memory->root);
        (*space)->device = device_of(touch->command);
        DL_APPEND(history->spaces, *space);
        history->bytes += sizeof **space + sizeof *touch->memory;
    }
    (*space)->has_many_devices |= (*space)->device != device_of(touch->command);
    return *space;
}

static void elect_leader(struct slot *slot, const struct event *event)
{
    struct command *leader = slot->group->leader;
    uint32_t cursor = 0;
    if (leader == event->command)
        return;
    bool leads =
        event->command->has_event && reach(slot, event_viewpoint(event), &cursor) >= slot->last;
    slot->group->leader = leads ? command_share(event->command) : NULL;
    command_drop(leader);
}

static void add(struct history *history, const struct event *event, const struct touch *touch,
                bool needs_footprint)
{
    struct stamp place = event->command->place;
    if (stamp_is_retired(place))
        return;
    struct space *space = space_for(history, touch);
    if (space->leader && space->leader != event->command)
        set_leader(space, NULL);
    struct slot *slot = slot_for(history, &space->slots[touch_writes(touch)], place.timeline);
    if (!event->command->is_in_order || slot->group->leader)
        elect_leader(slot, event);
    if (place.at > slot->last)
        slot->last = place.at;
    access_group_add(history, slot->group, touch, needs_footprint);
}

void history_add_touch(struct history *history, const struct event *event,
                       const struct touch *touch)
{
    add(history, event, touch, false);
}

void history_add_operand(struct history *history, const struct event *event,
                         const struct operand *operand)
{
    if (operand->region.size == 0)
        return;
    struct touch touch;
    touch_of_operand(&touch, event->command, operand);
    unsigned uses = operand_distinct_uses(operand);
    const unsigned modes[] = {USES_READING, USES_WRITING};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        touch.use = uses & modes[i];
        if (!operand->needs_footprint && touch.use == modes[i])
            touch.use = KERNEL_READS;
        if (touch.use)
            add(history, event, &touch, operand->needs_footprint);
    }
}

static void destroy_space(struct history *history, struct space *space)
{
    for (size_t mode = 0; mode < COUNT_OF(space->slots); mode++) {
        ARRAY_FOREACH (slot, &space->slots[mode])
            destroy_group(history, slot->group);
        ARRAY_FREE(&space->slots[mode]);
    }
    *(space->root ? &space->root->space : &history->host) = NULL;
    command_drop(space->leader);
    memory_drop(space->root);
    DL_DELETE(history->spaces, space);
    history->bytes -= sizeof *space + sizeof *space->root;
    free(space);
}

/* Forgets the accesses up to a time, which is also a position. Completed ones go whatever their age
 * if their memory is released, or with `all_completed`. Gives the oldest position that is left. */
static uint64_t sweep(struct history *history, uint64_t until, bool all_completed)
{
    uint64_t oldest = UINT64_MAX;
    for (struct space *space = history->spaces, *next; space; space = next) {
        next = space->next;
        bool drops_completed = all_completed || (space->root && space->root->live_views == 0);
        for (size_t mode = 0; mode < COUNT_OF(space->slots); mode++) {
            ARRAY_FOREACH (slot, &space->slots[mode]) {
                uint64_t completed = drops_completed ? slot->timeline->completed : 0;
                uint64_t position = completed > until ? completed : until;
                if (access_group_oldest(slot->group) <= position)
                    access_group_forget(history, slot->group, position);
                position = access_group_oldest(slot->group);
                oldest = position < oldest ? position : oldest;
            }
            prune(history, &space->slots[mode]);
        }
        if (space->slots[0].count + space->slots[1].count == 0)
            destroy_space(history, space);
    }
    return oldest;
}

void history_trim(struct history *history, const struct model *model)
{
    enum { LEAST_GROWTH = 4 << 20 };
    _Static_assert(OBJECTS_KEPT_BYTES * 2 <= HISTORY_MAX_BYTES, "the history keeps room");
    if (history->bytes <= history->next_sweep)
        return;
    size_t objects = model->objects.weight;
    size_t limit =
        HISTORY_MAX_BYTES - (objects < OBJECTS_KEPT_BYTES ? objects : OBJECTS_KEPT_BYTES);
    bool is_full = history->bytes > limit;
    uint64_t oldest = sweep(history, 0, is_full);
    while (is_full && history->bytes > limit / 4 * 3 && oldest <= model->now) {
        uint64_t until = oldest + (model->now - oldest) / 3;
        oldest = sweep(history, until, true);
        history->kept_ns = model->now - until;
    }
    history->crowded_bytes = limit / 8 * 7;
    size_t doubled = 2 * history->bytes < limit ? 2 * history->bytes : limit;
    history->next_sweep = (doubled > history->bytes ? doubled : history->bytes) + LEAST_GROWTH;
}

void history_free(struct history *history)
{
    while (history->spaces)
        destroy_space(history, history->spaces);
    ARRAY_FREE(&history->scratch);
}
