/* Sparse vector clocks, shared until written. NULL is the clock that knows nothing. */
#ifndef CLRACE_MODEL_CLOCK_H
#define CLRACE_MODEL_CLOCK_H

#include "base/freelist.h"
#include "model/timeline.h"

struct clock {
    uint32_t references, count, capacity;
    struct stamp stamps[]; /* by the address of their line */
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
        spare_give(clock, clock_size(clock->capacity));
}

/* How far along `line` the clock knows. */
uint64_t clock_reach(const struct clock *clock, const struct line *line);
uint64_t clock_reach_seeking(const struct clock *clock, const struct line *line, uint32_t *cursor);

/* The same, and quick for a caller that asks in the order of the clock; *cursor starts at 0. */
static inline uint64_t clock_reach_next(const struct clock *clock, const struct line *line,
                                        uint32_t *cursor)
{
    if (*cursor >= clock_width(clock) || clock->stamps[*cursor].line != line)
        return clock_reach_seeking(clock, line, cursor);
    uint64_t at = clock->stamps[(*cursor)++].at;
    return at > line->floor ? at : line->floor;
}

static inline bool clock_knows(const struct clock *clock, struct stamp stamp)
{
    return stamp.line && stamp.at <= clock_reach(clock, stamp.line);
}

void clock_raise(struct clock **clock, struct stamp stamp);
void clock_join_distinct(struct clock **clock, struct clock *other);

static inline void clock_join(struct clock **clock, struct clock *other)
{
    if (other && other != *clock)
        clock_join_distinct(clock, other);
}

/* Leaves out up to two lines. */
void clock_join_except(struct clock **clock, const struct clock *other, const struct line *a,
                       const struct line *b);
/* Leaves out the chains of a lane. */
void clock_join_outside_lane(struct clock **clock, const struct clock *other,
                             const struct line *lane);
/* Keeps a clock to a width that stays cheap, by retiring its oldest lines. */
void clock_narrow(struct clock **clock, struct lines *lines);

enum { CLOCK_MAX_WIDTH = 4096 };

#endif
