/* The search of one group, which also drops the accesses that it finds to be of no further use. */
#ifndef CLRACE_HISTORY_GROUP_SEARCH_H
#define CLRACE_HISTORY_GROUP_SEARCH_H

#include "history/access_group.h"

/* True if a search finds nothing, whatever it follows. */
static inline bool group_is_apart(const struct access_group *group,
                                  const struct history_search *search)
{
    return !group->unread_until && (search->first >= group->end || search->end <= group->first) &&
           search->extent != HISTORY_OBJECTS;
}

/* Searches the accesses whose position on `timeline` is greater than `known`. True if a pending one
 * conflicts. */
bool group_search(struct history *history, struct access_group *group,
                  const struct timeline *timeline, uint64_t known,
                  const struct history_search *search);

#endif
