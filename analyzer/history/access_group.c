#include "history/access_group.h"

#include <sys/param.h>
#include <utlist.h>

/* Up to here, a search may as well look at all whose hull it meets. */
enum { FEW_ACCESSES = 32 };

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
    INVARIANT(group->count > 0 && history->bytes >= access_weight(access));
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
        access_index_remove(&group->index, access);
}

void access_group_discard(struct history *history, struct access_group *group,
                          struct access *access)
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

void access_group_fall_back(struct history *history, struct access *access)
{
    history->bytes -= access_weight(access);
    access_fall_back(access);
    history->bytes += access_weight(access);
}

static void inherit(struct history *history, struct access *access, const struct access *other)
{
    history->bytes -= access_weight(access);
    access_inherit(access, other);
    history->bytes += access_weight(access);
}

static void lose(struct history *history, struct access_group *group, struct access *access)
{
    if (access->command->is_void)
        access_group_fall_back(history, access);
    if (!command_has_completed(access->command) && !access->command->is_void)
        note_lost(group, access);
    destroy(history, group, access);
}

static void index_access(struct history *history, struct access_group *group, struct access *access)
{
    access->is_indexed = true;
    group->indexed_is_unsorted =
        group->indexed &&
        (group->indexed_is_unsorted || group->indexed->prev->span.position > access->span.position);
    DL_APPEND(group->indexed, access);
    struct access *twin = access_index_insert(&group->index, access, group->count > FEW_ACCESSES);
    if (twin) {
        inherit(history, access, twin);
        access_group_discard(history, group, twin);
    }
}

/* `whole` is the access that the touch was read from, or NULL. */
static void index_footprint(struct history *history, struct access_group *group,
                            const struct touch *touch, const struct access *whole)
{
    struct operand operand = {touch->memory,   touch->region, touch->use,
                              touch->argument, true,          NULL};
    history->scratch.count = 0;
    touches_add(&history->scratch, touch->command, &operand);
    ARRAY_FOREACH (piece, &history->scratch) {
        struct access *access = make(history, group, piece, false);
        if (whole && whole->replaced[0])
            inherit(history, access, whole);
        index_access(history, group, access);
    }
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

static void note_extent(struct access_group *group, const struct touch *touch)
{
    const struct region *region = &touch->region;
    const struct memory *memory = touch->memory;
    uint64_t end = region->stride_count ? region_end(region) : region->start + region->size;
    if (group->bound_end == 0 || region->start < group->bound_first)
        group->bound_first = region->start;
    if (end > group->bound_end)
        group->bound_end = end;
    if (memory && memory == memory->root && !memory->is_on_host)
        group->root_until = MAX(group->root_until, touch->command->place.at);
    else if (memory)
        group->largest_view = MAX(group->largest_view, memory->size);
}

void access_group_add(struct history *history, struct access_group *group,
                      const struct touch *touch, bool needs_footprint)
{
    note_extent(group, touch);
    bool is_late = group->waiting && group->waiting->prev->span.position > touch->command->place.at;
    struct access *access = is_late ? NULL : find_replaced(group, touch, needs_footprint);
    if (access) {
        renew(history, group, access, touch);
    } else if (is_late && needs_footprint) {
        index_footprint(history, group, touch, NULL);
    } else if (is_late) {
        index_access(history, group, make(history, group, touch, false));
    } else {
        access = make(history, group, touch, needs_footprint);
        DL_APPEND(group->waiting, access);
    }
    if (group->count > HISTORY_KEPT_COMPLETED)
        shed_oldest(history, group, touch->command->place.at);
}

void access_group_index(struct history *history, struct access_group *group, uint64_t known)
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
            index_footprint(history, group, &touch, access);
            destroy(history, group, access);
        } else {
            index_access(history, group, access);
        }
        access = next;
    }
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
    access_index_remove_up_to(&group->index, position);
    forget_in(history, group, &group->waiting, true, position);
    forget_in(history, group, &group->indexed, !group->indexed_is_unsorted, position);
}

uint64_t access_group_oldest(const struct access_group *group)
{
    return group->count ? oldest(group)->span.position : UINT64_MAX;
}
