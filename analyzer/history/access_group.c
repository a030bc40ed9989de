#include "history/access_group.h"

#include "history/access.h"

#include <utlist.h>

static void widen_hull(struct access_group *group, const struct span *span)
{
    if (group->end == 0 || span->first < group->first)
        group->first = span->first;
    if (span->end > group->end)
        group->end = span->end;
}

static void count_in(struct history *history, struct access_group *group,
                     const struct access *access)
{
    if (!access->needs_footprint)
        widen_hull(group, &access->span);
    else if (access->span.position > group->unread_until)
        group->unread_until = access->span.position;
    history->bytes += access_weight(access);
    group->count++;
}

static void count_out(struct history *history, struct access_group *group,
                      const struct access *access)
{
    history->bytes -= access_weight(access);
    group->count--;
}

static struct access *make(struct history *history, struct access_group *group,
                           const struct touch *touch, bool needs_footprint)
{
    struct access *access = access_new(touch, needs_footprint);
    count_in(history, group, access);
    return access;
}

static void destroy(struct history *history, struct access_group *group, struct access *access)
{
    count_out(history, group, access);
    access_free(access);
}

static void unlist(struct access_group *group, struct access *access)
{
    struct access **list = access->is_indexed ? &group->indexed : &group->waiting;
    DL_DELETE(*list, access);
    if (access->is_indexed)
        span_remove(&group->tree, &access->span);
}

static void discard(struct history *history, struct access_group *group, struct access *access)
{
    unlist(group, access);
    destroy(history, group, access);
}

static void note_lost(struct access_group *group, const struct access *access)
{
    widen_hull(group, &access->span);
    if (group->lost_until == 0 || access->span.first < group->lost_first)
        group->lost_first = access->span.first;
    if (access->span.end > group->lost_end)
        group->lost_end = access->span.end;
    if (access->span.position > group->lost_until)
        group->lost_until = access->span.position;
}

static void lose(struct history *history, struct access_group *group, struct access *access)
{
    if (!command_has_completed(access->command) && !access->command->is_void)
        note_lost(group, access);
    destroy(history, group, access);
}

struct twin_search {
    const struct access *fresh;
    struct touch touch;
    unsigned visits;
    struct access *found;
};

static bool visit_twin(void *context, struct span *span)
{
    enum { MAX_VISITS = 16 };
    struct twin_search *search = context;
    struct access *access = (struct access *)span;
    if (access != search->fresh && access_yields_to(access, &search->touch, false)) {
        search->found = access;
        return false;
    }
    return span->first == search->fresh->span.first && ++search->visits < MAX_VISITS;
}

static void index_access(struct history *history, struct access_group *group, struct access *access)
{
    access->is_indexed = true;
    group->indexed_is_unsorted =
        group->indexed &&
        (group->indexed_is_unsorted || group->indexed->prev->span.position > access->span.position);
    DL_APPEND(group->indexed, access);
    if (!span_insert(&group->tree, &access->span))
        return;
    struct twin_search twin = {.fresh = access};
    access_read(access, &twin.touch);
    uint64_t first = access->span.first;
    span_search(group->tree, &(struct span_search){first, first + 1, 0, visit_twin, &twin});
    if (twin.found)
        discard(history, group, twin.found);
}

static void index_touch(struct history *history, struct access_group *group,
                        const struct touch *touch)
{
    index_access(history, group, make(history, group, touch, false));
}

static void index_footprint(struct history *history, struct access_group *group,
                            const struct touch *touch)
{
    struct operand operand = {touch->memory,   touch->region, touch->use,
                              touch->argument, true,          NULL};
    history->scratch.count = 0;
    touches_add(&history->scratch, touch->command, &operand);
    ARRAY_FOREACH (piece, &history->scratch)
        index_touch(history, group, piece);
}

static struct access *oldest(const struct access_group *group)
{
    if (!group->waiting || !group->indexed)
        return group->waiting ? group->waiting : group->indexed;
    return group->waiting->span.position < group->indexed->span.position ? group->waiting
                                                                         : group->indexed;
}

/* The waiting access that the touch replaces, or NULL. So a loop with a few commands on the object
 * keeps one access for each. */
static struct access *find_replaced(const struct access_group *group, const struct touch *touch,
                                    bool needs_footprint)
{
    enum { LOOKED_BACK = 4 };
    struct access *access = group->waiting;
    for (int i = 0; access && i < LOOKED_BACK && (i == 0 || access != group->waiting); i++) {
        access = access->prev;
        if (access_yields_to(access, touch, needs_footprint))
            return access;
    }
    return NULL;
}

static void renew(struct history *history, struct access_group *group, struct access *access,
                  const struct touch *touch)
{
    count_out(history, group, access);
    access_renew(access, touch);
    count_in(history, group, access);
    if (access->next) {
        DL_DELETE(group->waiting, access);
        DL_APPEND(group->waiting, access);
    }
}

/* Old accesses have left the cache. Each step asks for what the one after it reads. */
static inline __attribute__((always_inline)) void prefetch_successors(const struct access *access)
{
    enum { USUAL_LAUNCH_SIZE = 512 };
    const struct access *second = access->next, *third = second ? second->next : NULL;
    if (!third)
        return;
    prefetch_block(third->next, sizeof *third);
    prefetch_block(third->command, sizeof *third->command);
    if (second->command->launch)
        prefetch_block(second->command->launch, USUAL_LAUNCH_SIZE);
}

/* Forgetting one access for each new one is much quicker than a sweep. */
static void shed_oldest(struct history *history, struct access_group *group, uint64_t now)
{
    while (group->count > HISTORY_KEPT_COMPLETED) {
        struct access *access = oldest(group);
        if (!command_has_completed(access->command) &&
            (access->is_indexed || !history_has_no_room_for(history, access->span.position, now)))
            return;
        prefetch_successors(access);
        unlist(group, access);
        lose(history, group, access);
    }
}

void access_group_add(struct history *history, struct access_group *group,
                      const struct touch *touch, bool needs_footprint)
{
    bool is_late = group->waiting && group->waiting->prev->span.position > touch->command->place.at;
    struct access *access = is_late ? NULL : find_replaced(group, touch, needs_footprint);
    if (access) {
        renew(history, group, access, touch);
    } else if (is_late) {
        (needs_footprint ? index_footprint : index_touch)(history, group, touch);
    } else {
        access = make(history, group, touch, needs_footprint);
        DL_APPEND(group->waiting, access);
    }
    if (group->count > HISTORY_KEPT_COMPLETED)
        shed_oldest(history, group, touch->command->place.at);
}

static void index_waiting(struct history *history, struct access_group *group, uint64_t known)
{
    if (!group->waiting || group->waiting->prev->span.position <= known)
        return;
    struct access *access = group->waiting->prev;
    while (access != group->waiting && access->prev->span.position > known)
        access = access->prev;
    while (access) {
        struct access *next = access->next;
        DL_DELETE(group->waiting, access);
        if (access->needs_footprint) {
            struct touch touch;
            access_read(access, &touch);
            index_footprint(history, group, &touch);
            destroy(history, group, access);
        } else {
            index_access(history, group, access);
        }
        access = next;
    }
}

struct group_walk {
    const struct history_search *search;
    uint64_t until;
    unsigned visits, conflicts;
    const struct access *last_conflict;
    struct access *spent[HISTORY_MAX_CONFLICTS];
    size_t spent_count;
};

static void spend(struct group_walk *walk, struct access *access)
{
    if (walk->spent_count < COUNT_OF(walk->spent))
        walk->spent[walk->spent_count++] = access;
}

static bool visit(void *context, struct span *span)
{
    struct group_walk *walk = context;
    const struct history_search *search = walk->search;
    struct access *access = (struct access *)span;
    if (++walk->visits > HISTORY_MAX_VISITS)
        return false;
    if (span->position > walk->until || access->command == search->touch->command)
        return true;
    if (access->command->is_void || access->command->has_lost_view) {
        spend(walk, access);
        return true;
    }
    if (viewpoint_knows(search->viewpoint, access->command->chain)) {
        if (access_is_repeat(access, search->touch, false))
            spend(walk, access);
        return true;
    }
    struct touch earlier;
    access_read(access, &earlier);
    if (!search->visit(search->context, &earlier))
        return true;
    /* One race repeated for ever needs only its latest instance. */
    if (walk->last_conflict && access_is_repeat(walk->last_conflict, &earlier, false))
        spend(walk, access);
    else
        walk->last_conflict = access;
    return ++walk->conflicts < HISTORY_MAX_CONFLICTS;
}

static void search_between(struct history *history, struct access_group *group, uint64_t after,
                           uint64_t until, const struct history_search *search)
{
    struct group_walk walk;
    walk.search = search;
    walk.until = until;
    walk.visits = walk.conflicts = 0;
    walk.last_conflict = NULL;
    walk.spent_count = 0;
    span_search(group->tree,
                &(struct span_search){search->first, search->end, after, visit, &walk});
    history->incomplete_searches += walk.visits > HISTORY_MAX_VISITS && until == UINT64_MAX;
    for (size_t i = 0; i < walk.spent_count; i++)
        discard(history, group, walk.spent[i]);
}

void access_group_search(struct history *history, struct access_group *group,
                         const struct timeline *timeline, uint64_t known,
                         const struct history_search *search)
{
    if (group->unread_until > known) {
        index_waiting(history, group, known);
        group->unread_until = known;
    }
    if (search->first >= group->end || search->end <= group->first)
        return;
    index_waiting(history, group, known);
    /* Pending accesses come first, so that warnings cannot use up the search. */
    uint64_t completed = timeline->completed > known ? timeline->completed : known;
    search_between(history, group, completed, UINT64_MAX, search);
    if (completed > known)
        search_between(history, group, known, completed, search);
    history->incomplete_searches += group->lost_until > completed &&
                                    group->lost_first < search->end &&
                                    search->first < group->lost_end;
}

static void forget_in(struct history *history, struct access_group *group, struct access **list,
                      bool is_sorted, uint64_t position)
{
    struct access *rest = *list, *last = rest ? rest->prev : NULL;
    *list = NULL;
    while (rest && !(is_sorted && rest->span.position > position)) {
        struct access *access = rest;
        rest = rest->next;
        if (access->span.position > position)
            DL_APPEND(*list, access);
        else
            lose(history, group, access);
    }
    if (rest) {
        rest->prev = last;
        *list = rest;
    }
}

void access_group_forget(struct history *history, struct access_group *group, uint64_t position)
{
    span_remove_up_to(&group->tree, position);
    forget_in(history, group, &group->waiting, true, position);
    forget_in(history, group, &group->indexed, !group->indexed_is_unsorted, position);
}

uint64_t access_group_oldest(const struct access_group *group)
{
    return group->count ? oldest(group)->span.position : UINT64_MAX;
}
