/* Part of the history: the reads, or the writes, that one queue timeline made to one space. */
#ifndef CLRACE_HISTORY_ACCESS_GROUP_H
#define CLRACE_HISTORY_ACCESS_GROUP_H

#include "history/history.h"

struct access_group {
    struct access *waiting; /* by position */
    struct access *indexed;
    struct span_tree *tree;
    size_t count;
    uint64_t first, end;   /* a hull of all whose bytes were ever known */
    uint64_t unread_until; /* no access after this position needs its footprint */
    bool indexed_is_unsorted;
    /* On an out-of-order queue, a command that follows every access here, if there is one. */
    struct command *leader;
    /* What was forgotten before it had completed. */
    uint64_t lost_until, lost_first, lost_end;
};

/* `needs_footprint` is as for access_new. */
void access_group_add(struct history *history, struct access_group *group,
                      const struct touch *touch, bool needs_footprint);
/* True if a search is sure to find nothing, whatever it follows. */
static inline bool access_group_is_apart(const struct access_group *group,
                                         const struct history_search *search)
{
    return !group->unread_until && (search->first >= group->end || search->end <= group->first);
}

/* Searches the accesses whose position on `timeline` is greater than `known`. */
void access_group_search(struct history *history, struct access_group *group,
                         const struct timeline *timeline, uint64_t known,
                         const struct history_search *search);
void access_group_forget(struct history *history, struct access_group *group, uint64_t position);
/* The position of its oldest access, or UINT64_MAX. */
uint64_t access_group_oldest(const struct access_group *group);

#endif
