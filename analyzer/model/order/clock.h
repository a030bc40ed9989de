/* Sparse vector clocks, shared until written. NULL is the clock that knows nothing. */
#ifndef CLRACE_MODEL_ORDER_CLOCK_H
#define CLRACE_MODEL_ORDER_CLOCK_H

#include "model/order/clock_node.h"

/* How far along `timeline` the clock knows. */
uint64_t clock_reach(const struct clock *clock, const struct timeline *timeline);

/* The same, and quick for a caller that asks in the order of the clock; *cursor starts at 0. */
static inline uint64_t clock_reach_next(const struct clock *clock, const struct timeline *timeline,
                                        uint32_t *cursor)
{
    if (clock_is_branch(clock))
        return clock_reach(clock, timeline);
    if (*cursor >= clock_width(clock) || clock->stamps[*cursor].timeline != timeline)
        return leaf_reach_seeking(clock, timeline, cursor);
    uint64_t at = clock->stamps[(*cursor)++].at;
    return at > timeline->floor ? at : timeline->floor;
}

static inline bool clock_knows(const struct clock *clock, struct stamp stamp)
{
    return stamp.timeline && stamp.at <= clock_reach(clock, stamp.timeline);
}

void clock_raise(struct clock **clock, struct stamp stamp);
void clock_join_distinct(struct clock **clock, struct clock *other);

static inline void clock_join(struct clock **clock, struct clock *other)
{
    if (other && other != *clock)
        clock_join_distinct(clock, other);
}

/* Leaves out up to two timelines. */
void clock_join_except(struct clock **clock, struct clock *other, const struct timeline *a,
                       const struct timeline *b);
/* Leaves out the chains of a lane, unless that is NULL. */
void clock_join_outside_lane(struct clock **clock, struct clock *other,
                             const struct timeline *lane);
/* Drops the retired stamps, but may miss those that were retired in this era. */
void clock_compact(struct clock **clock, uint64_t era);

struct stamp clock_stamp_in_branch(const struct clock *branch, uint32_t index);

/* One of its stamps, which come in no useful order and may be retired. */
static inline struct stamp clock_stamp(const struct clock *clock, uint32_t index)
{
    INVARIANT(index < clock_width(clock));
    return clock->is_branch ? clock_stamp_in_branch(clock, index) : clock->stamps[index];
}

#endif
