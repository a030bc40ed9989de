/* The reads, or the writes, of one space: a group for each queue timeline. A search scans the
 * groups that were added to lately; when those get many, they go to a shelf that is sorted by
 * bytes. */
#ifndef CLRACE_HISTORY_GROUP_SET_H
#define CLRACE_HISTORY_GROUP_SET_H

#include "history/search.h"

/* A zeroed set is empty. */
struct group_set {
    ARRAY(struct slot) slots; /* by the address of the timeline */
    struct shelf *shelf;      /* NULL until it is needed */
};

void group_set_add(struct history *history, struct group_set *set, const struct event *event,
                   const struct touch *touch, bool needs_footprint);
/* Whether the viewpoint follows every access. */
bool group_set_is_known(const struct group_set *set, struct viewpoint viewpoint);
void group_set_search(struct history *history, struct group_set *set,
                      const struct history_search *search);
/* Forgets the accesses up to a position, and maybe all that have completed. Gives the oldest
 * position that is left. */
uint64_t group_set_forget(struct history *history, struct group_set *set, uint64_t until,
                          bool drops_completed);
void group_set_free(struct history *history, struct group_set *set);

static inline bool group_set_is_empty(const struct group_set *set)
{
    return set->slots.count == 0 && !set->shelf;
}

#endif
