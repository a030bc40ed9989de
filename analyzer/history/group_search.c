#include "history/group_search.h"

#include <sys/param.h>

struct group_walk {
    struct history *history;
    const struct history_search *search;
    uint64_t until;
    bool has_met_repeat;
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

/* The searching command follows the access. If it repeats it, it will take its place; but one
 * that can fail leaves the latest such access alone. */
static void pass_followed(struct group_walk *walk, struct access *access)
{
    const struct touch *touch = walk->search->touch;
    if (!access_is_repeat(access, touch, false))
        return;
    if (walk->has_met_repeat || !touch->command->has_event)
        spend(walk, access);
    walk->has_met_repeat = true;
}

static bool visit(void *context, struct access *access)
{
    struct group_walk *walk = context;
    const struct history_search *search = walk->search;
    if (++walk->visits > HISTORY_MAX_VISITS)
        return false;
    if (access->span.position > walk->until || access->command == search->touch->command)
        return true;
    if (access->command->is_void)
        access_group_fall_back(walk->history, access);
    if (access->command->is_void || access->command->has_lost_view) {
        spend(walk, access);
        return true;
    }
    if (access->has_fallen_back && command_is_known(access->command, search->viewpoint))
        return true;
    if (viewpoint_knows(search->viewpoint, access->command->chain)) {
        pass_followed(walk, access);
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

static bool search_between(struct history *history, struct access_group *group,
                           struct index_search *range, uint64_t until,
                           const struct history_search *search)
{
    struct group_walk walk;
    walk.history = history;
    walk.search = search;
    walk.until = until;
    walk.has_met_repeat = false;
    walk.visits = walk.conflicts = 0;
    walk.last_conflict = NULL;
    walk.spent_count = 0;
    range->context = &walk;
    access_index_search(&group->index, range);
    history->incomplete_searches += walk.visits > HISTORY_MAX_VISITS && until == UINT64_MAX;
    for (size_t i = 0; i < walk.spent_count; i++)
        access_group_discard(history, group, walk.spent[i]);
    return walk.conflicts > 0;
}

static struct index_search range_of(const struct access_group *group, uint64_t known,
                                    const struct history_search *search)
{
    struct index_search range = {.first = search->first, .end = search->end, .visit = visit};
    if (search->extent == HISTORY_BYTES) {
        range.bytes = &search->touch->region;
    } else if (search->extent == HISTORY_OBJECTS && group->root_until > known) {
        range.first = group->bound_first;
        range.end = group->bound_end;
    } else if (search->extent == HISTORY_OBJECTS) {
        range.first -= MIN(range.first, group->largest_view);
        range.end += group->largest_view;
    }
    return range;
}

bool group_search(struct history *history, struct access_group *group,
                  const struct timeline *timeline, uint64_t known,
                  const struct history_search *search)
{
    if (group->unread_until > known) {
        access_group_index(history, group, known);
        group->unread_until = known;
    }
    struct index_search range = range_of(group, known, search);
    if (range.first >= group->end || range.end <= group->first)
        return false;
    access_group_index(history, group, known);
    /* Pending accesses come first, so that warnings cannot use up the search. */
    uint64_t completed = range.after = MAX(timeline->completed, known);
    bool conflicts = search_between(history, group, &range, UINT64_MAX, search);
    range.after = known;
    if (completed > known)
        search_between(history, group, &range, completed, search);
    history->incomplete_searches += group->lost_until > completed &&
                                    group->lost_first < range.end && range.first < group->lost_end;
    return conflicts;
}
