/* Part of the history: the reads, or the writes, that one queue timeline made to one space. */
#ifndef CLRACE_HISTORY_ACCESS_GROUP_H
#define CLRACE_HISTORY_ACCESS_GROUP_H

#include "history/access_index.h"
#include "history/search.h"

struct access_group {
    struct access *waiting; /* by position */
    struct access *indexed;
    struct access_index index;
    size_t count;
    uint64_t first, end;             /* a hull of all whose bytes were ever known */
    uint64_t unread_until;           /* no access after this position needs its footprint */
    uint64_t bound_first, bound_end; /* a hull of all, whatever their footprints are */
    /* The position of the latest access through the space's root, and the size of the largest
     * other object that any went through. */
    uint64_t root_until, largest_view;
    bool indexed_is_unsorted;
    /* On an out-of-order queue, a command that follows every access here, if there is one. */
    struct command *leader;
    /* What was forgotten before it had completed. */
    uint64_t lost_until, lost_first, lost_end;
};

/* `needs_footprint` is as for access_new. */
void access_group_add(struct history *history, struct access_group *group,
                      const struct touch *touch, bool needs_footprint);
/* Gives the accesses after a position their exact bytes and a place in the index. */
void access_group_index(struct history *history, struct access_group *group, uint64_t known);
/* As access_fall_back, for an access of some group. */
void access_group_fall_back(struct history *history, struct access *access);
void access_group_discard(struct history *history, struct access_group *group,
                          struct access *access);
void access_group_forget(struct history *history, struct access_group *group, uint64_t position);
/* The position of its oldest access, or UINT64_MAX. */
uint64_t access_group_oldest(const struct access_group *group);

#endif
