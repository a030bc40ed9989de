#include "history/group_set.h"

#include "base/sorted.h"
#include "history/group_search.h"

#include <sys/param.h>

enum {
    SLOTS_PER_PRUNING = 16,
    MAX_SLOTS = 6 * SLOTS_PER_PRUNING,
    /* A call site that races with this many shelved groups looks at the rest only now and then. */
    CROWD = 16,
    MAX_CROWDED_SITES = 1024
};

struct slot {
    const struct timeline *timeline;
    uint64_t last; /* the greatest position in the group */
    struct access_group *group;
};

struct shelved {
    struct span span; /* a hull of the group's bytes */
    struct slot slot;
    UT_hash_handle hh;
};

struct shelf {
    struct shelved *table; /* by timeline */
    struct span_tree *tree;
    uint64_t largest_object; /* that any access went through */
    size_t next_pruning;
    ARRAY(uint32_t) crowded_sites; /* that have searched it all since it was pruned */
};

static const size_t group_weight = sizeof(struct shelved) + sizeof(struct access_group);

/* How far along the slot's timeline the viewpoint knows. */
static inline uint64_t reach(const struct slot *slot, struct viewpoint viewpoint, uint32_t *cursor)
{
    if (slot->timeline == viewpoint.own.timeline)
        return viewpoint.own.at + 1;
    uint64_t known = clock_reach_next(viewpoint.order->guaranteed, slot->timeline, cursor);
    const struct command *leader = known < slot->last ? slot->group->leader : NULL;
    return leader && viewpoint_knows(viewpoint, leader->chain) ? slot->last : known;
}

bool group_set_is_known(const struct group_set *set, struct viewpoint viewpoint)
{
    uint32_t cursor = 0;
    ARRAY_FOREACH (slot, &set->slots)
        if (reach(slot, viewpoint, &cursor) < slot->last)
            return false;
    for (const struct shelved *item = set->shelf ? set->shelf->table : NULL; item;
         item = item->hh.next)
        if (reach(&item->slot, viewpoint, &cursor) < item->slot.last)
            return false;
    return true;
}

static inline bool search_slot(struct history *history, const struct slot *slot,
                               const struct history_search *search, uint32_t *cursor)
{
    if (group_is_apart(slot->group, search))
        return false;
    uint64_t known = reach(slot, search->viewpoint, cursor);
    return known < slot->last && group_search(history, slot->group, slot->timeline, known, search);
}

struct shelf_walk {
    struct history *history;
    struct shelf *shelf;
    const struct history_search *search;
    size_t conflicts;
};

/* Repeats of a call would only find again what its first search through the crowd did. */
static bool is_new_to_crowd(struct shelf *shelf, const struct command *command)
{
    if (!command)
        return true;
    uint32_t site = command->recorded_stack ? command->recorded_stack : command->site.stack;
    ARRAY_FOREACH (known, &shelf->crowded_sites)
        if (*known == site)
            return false;
    if (shelf->crowded_sites.count < MAX_CROWDED_SITES)
        ARRAY_PUSH(&shelf->crowded_sites, site);
    return true;
}

static bool visit_shelved(void *context, struct span *span)
{
    struct shelf_walk *walk = context;
    uint32_t cursor = 0;
    return !search_slot(walk->history, &CONTAINER_OF(span, struct shelved, span)->slot,
                        walk->search, &cursor) ||
           ++walk->conflicts != CROWD || is_new_to_crowd(walk->shelf, walk->search->touch->command);
}

void group_set_search(struct history *history, struct group_set *set,
                      const struct history_search *search)
{
    uint32_t cursor = 0;
    ARRAY_FOREACH (slot, &set->slots)
        search_slot(history, slot, search, &cursor);
    if (!set->shelf)
        return;
    uint64_t margin = search->extent == HISTORY_OBJECTS ? set->shelf->largest_object : 0;
    struct shelf_walk walk = {history, set->shelf, search, 0};
    span_search(set->shelf->tree,
                &(struct span_search){search->first - MIN(search->first, margin),
                                      search->end + margin, 0, visit_shelved, &walk});
}

static void destroy_group(struct history *history, struct access_group *group)
{
    access_group_forget(history, group, UINT64_MAX);
    INVARIANT(group->count == 0 && !group->index.by_hull && !group->index.folds);
    command_drop(group->leader);
    free(group);
    history->bytes -= group_weight;
}

/* Whether no search needs it any more. */
static bool is_spent(const struct slot *slot)
{
    return slot->last <= slot->timeline->floor ||
           (slot->group->count == 0 && slot->group->lost_until <= slot->timeline->completed);
}

static void prune_slots(struct history *history, struct group_set *set)
{
    size_t kept = 0;
    ARRAY_FOREACH (slot, &set->slots) {
        if (is_spent(slot))
            destroy_group(history, slot->group);
        else
            set->slots.items[kept++] = *slot;
    }
    set->slots.count = kept;
}

static struct slot unshelve(struct shelf *shelf, struct shelved *item)
{
    struct slot slot = item->slot;
    span_remove(&shelf->tree, &item->span);
    HASH_DELETE(hh, shelf->table, item);
    free(item);
    return slot;
}

static void prune_shelf(struct history *history, struct group_set *set, bool drops_all)
{
    struct shelf *shelf = set->shelf;
    for (struct shelved *item = shelf->table, *next; item && shelf->table; item = next) {
        next = item->hh.next;
        if (drops_all || is_spent(&item->slot))
            destroy_group(history, unshelve(shelf, item).group);
    }
    ARRAY_FREE(&shelf->crowded_sites);
    shelf->next_pruning = 2 * (size_t)HASH_COUNT(shelf->table);
    if (!shelf->table) {
        free(shelf);
        set->shelf = NULL;
    }
}

static void shelve_all(struct history *history, struct group_set *set)
{
    if (!set->shelf)
        set->shelf = NEW(struct shelf);
    struct shelf *shelf = set->shelf;
    ARRAY_FOREACH (slot, &set->slots) {
        const struct access_group *group = slot->group;
        struct shelved *item = NEW(struct shelved);
        item->span = (struct span){group->bound_first, group->bound_end, slot->last};
        item->slot = *slot;
        span_insert(&shelf->tree, &item->span);
        HASH_ADD_PTR(shelf->table, slot.timeline, item);
        shelf->largest_object =
            MAX(shelf->largest_object, group->root_until ? INT64_MAX / 2 : group->largest_view);
    }
    set->slots.count = 0;
    if (HASH_COUNT(shelf->table) > shelf->next_pruning)
        prune_shelf(history, set, false);
}

static size_t slot_index(const struct group_set *set, const struct timeline *timeline)
{
    return COUNT_BELOW(set->slots.items, set->slots.count, timeline, timeline);
}

static __attribute__((noinline)) struct slot *
add_slot(struct history *history, struct group_set *set, const struct timeline *timeline)
{
    if (set->slots.count < SLOTS_PER_PRUNING || set->slots.count % SLOTS_PER_PRUNING == 0)
        prune_slots(history, set);
    if (set->slots.count == MAX_SLOTS)
        shelve_all(history, set);
    struct shelved *item = NULL;
    if (set->shelf)
        HASH_FIND_PTR(set->shelf->table, &timeline, item);
    struct slot slot = item
                           ? unshelve(set->shelf, item)
                           : (struct slot){.timeline = timeline, .group = NEW(struct access_group)};
    history->bytes += item ? 0 : group_weight;
    size_t index = slot_index(set, timeline);
    ARRAY_INSERT(&set->slots, index, slot);
    return &set->slots.items[index];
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

void group_set_add(struct history *history, struct group_set *set, const struct event *event,
                   const struct touch *touch, bool needs_footprint)
{
    struct stamp place = event->command->place;
    INVARIANT(event->is_resolved && touch->command == event->command);
    size_t index = slot_index(set, place.timeline);
    struct slot *slot =
        index < set->slots.count && set->slots.items[index].timeline == place.timeline
            ? &set->slots.items[index]
            : add_slot(history, set, place.timeline);
    if (!event->command->is_in_order || slot->group->leader)
        elect_leader(slot, event);
    slot->last = MAX(slot->last, place.at);
    access_group_add(history, slot->group, touch, needs_footprint);
}

static uint64_t forget_in_slot(struct history *history, const struct slot *slot, uint64_t until,
                               bool drops_completed)
{
    uint64_t position = drops_completed ? MAX(until, slot->timeline->completed) : until;
    if (access_group_oldest(slot->group) <= position)
        access_group_forget(history, slot->group, position);
    return access_group_oldest(slot->group);
}

uint64_t group_set_forget(struct history *history, struct group_set *set, uint64_t until,
                          bool drops_completed)
{
    uint64_t oldest = UINT64_MAX;
    ARRAY_FOREACH (slot, &set->slots) {
        uint64_t left = forget_in_slot(history, slot, until, drops_completed);
        oldest = MIN(oldest, left);
    }
    prune_slots(history, set);
    if (!set->shelf)
        return oldest;
    for (const struct shelved *item = set->shelf->table; item; item = item->hh.next) {
        uint64_t left = forget_in_slot(history, &item->slot, until, drops_completed);
        oldest = MIN(oldest, left);
    }
    prune_shelf(history, set, false);
    return oldest;
}

void group_set_free(struct history *history, struct group_set *set)
{
    ARRAY_FOREACH (slot, &set->slots)
        destroy_group(history, slot->group);
    ARRAY_FREE(&set->slots);
    if (set->shelf)
        prune_shelf(history, set, true);
}
