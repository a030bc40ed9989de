/* Sparse vector clocks, shared until written. NULL is the clock that knows nothing. */
#ifndef CLRACE_MODEL_ORDER_CLOCK_H
#define CLRACE_MODEL_ORDER_CLOCK_H

#include "base/freelist.h"
#include "model/order/timeline.h"

struct clock {
    uint32_t references, count, capacity;
    struct stamp stamps[]; /* by the address of their timeline */
};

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

static inline void clock_drop(struct clock *clock)
{
    if (clock && --clock->references == 0)
        freelist_give(clock, clock_size(clock->capacity));
}

/* How far along `timeline` the clock knows. */
uint64_t clock_reach(const struct clock *clock, const struct timeline *timeline);
uint64_t clock_reach_seeking(const struct clock *clock, const struct timeline *timeline,
                             uint32_t *cursor);

/* The same, and quick for a caller that asks in the order of the clock; *cursor starts at 0. */
static inline uint64_t clock_reach_next(const struct clock *clock, const struct timeline *timeline,
                                        uint32_t *cursor)
{
    if (*cursor >= clock_width(clock) || clock->stamps[*cursor].timeline != timeline)
        return clock_reach_seeking(clock, timeline, cursor);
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
void clock_join_except(struct clock **clock, const struct clock *other, const struct timeline *a,
                       const struct timeline *b);
/* Leaves out the chains of a lane. */
void clock_join_outside_lane(struct clock **clock, const struct clock *other,
                             const struct timeline *lane);
/* Keeps a clock to a width that stays cheap, by retiring its oldest timelines. */
void clock_narrow(struct clock **clock, struct timelines *timelines);

enum { CLOCK_MAX_WIDTH = 4096 };

#endif
