/* What a clock is made of. A narrow clock is one leaf: a sorted array of stamps. A wide one is a
 * tree of branches over small leaves, so that clocks which differ little share most of their nodes.
 * Over a tree may lie a patch, whose children are that tree and a leaf of a few newer stamps, so
 * that most steps copy no path. A node that is shared never changes. NULL is an empty leaf. */
#ifndef CLRACE_MODEL_ORDER_CLOCK_NODE_H
#define CLRACE_MODEL_ORDER_CLOCK_NODE_H

#include "base/freelist.h"
#include "model/order/timeline.h"

enum { CLOCK_DIGIT_BITS = 4, CLOCK_FANOUT = 1 << CLOCK_DIGIT_BITS };

/* Work that has been done for all the stamps of a node, and need not be done again. */
enum clock_mark {
    CLOCK_NOTED_COMPLETED = 1,
    CLOCK_NOTED_ENDED = 2,
    CLOCK_WEIGHED = 4,
    CLOCK_HAS_NO_CHAINS = 8
};

struct clock {
    uint32_t references;
    uint32_t count; /* of stamps, in a branch of all below it */
    uint32_t capacity;
    bool is_branch, is_patch; /* a patch is a branch too */
    uint8_t marks;            /* enum clock_mark bits, which a change clears */
    struct stamp stamps[];    /* by the address of their timeline; a branch has its children here */
};

/* What this thread's clocks take. */
extern _Thread_local size_t clock_bytes;

static inline bool clock_is_branch(const struct clock *clock)
{
    return clock && clock->is_branch;
}

/* By a digit of the timeline's number, the lowest at the root. */
static inline struct clock **clock_children(const struct clock *branch)
{
    return (struct clock **)(uintptr_t)branch->stamps;
}

static inline unsigned clock_child_count(const struct clock *clock)
{
    return !clock->is_branch ? 0 : clock->is_patch ? 2 : CLOCK_FANOUT;
}

static inline uint32_t clock_width(const struct clock *clock)
{
    return clock ? clock->count : 0;
}

static inline struct clock *clock_share(struct clock *clock)
{
    if (clock)
        clock->references++;
    return clock;
}

static inline size_t clock_size(uint32_t capacity)
{
    return sizeof(struct clock) + capacity * sizeof(struct stamp);
}

struct clock *clock_allocate(uint32_t capacity);
void clock_drop_children(struct clock *branch);

static inline void clock_drop(struct clock *clock)
{
    if (!clock || --clock->references > 0)
        return;
    if (clock->is_branch)
        clock_drop_children(clock);
    clock_bytes -= clock_size(clock->capacity);
    freelist_give(clock, clock_size(clock->capacity));
}

/* Takes over the successor. */
static inline void clock_replace(struct clock **clock, struct clock *successor)
{
    clock_drop(*clock);
    *clock = successor;
}

/* For leaves, what clock.h offers for any clock. */
uint64_t leaf_reach(const struct clock *clock, const struct timeline *timeline);
uint64_t leaf_reach_seeking(const struct clock *clock, const struct timeline *timeline,
                            uint32_t *cursor);
void leaf_raise(struct clock **clock, struct stamp stamp);
void leaf_join_outside_lane(struct clock **clock, const struct clock *other,
                            const struct timeline *lane);
/* These take no NULL. */
void leaf_join(struct clock **clock, struct clock *other);
bool leaf_covers(const struct clock *wide, const struct clock *narrow);

/* Drops the retired stamps, and that of a timeline unless it is NULL. */
void leaf_keep_live(struct clock **clock, const struct timeline *left_out);

#endif
