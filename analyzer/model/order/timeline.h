/* A timeline is a sequence whose steps are totally ordered: the calls of a thread, the commands of
 * a queue, or a chain of commands within an out-of-order queue. Timelines are the axes of clocks.
 *
 * Positions are times, so they grow across all owners of a timeline. That makes reuse safe: a stale
 * position can only lie at or below the timeline's floor. */
#ifndef CLRACE_MODEL_ORDER_TIMELINE_H
#define CLRACE_MODEL_ORDER_TIMELINE_H

#include "base/array.h"
#include "base/invariant.h"

#include <stdbool.h>
#include <stdint.h>

/* Older finished timelines count as known to everyone, which can hide a warning but no error. */
enum { TIMELINES_KEPT_FINISHED = 256 };

/* With this many timelines, a new chain retires the oldest of its queue, which counts as a gap. */
enum { TIMELINES_KEPT = 1 << 17 };

enum timeline_kind { TIMELINE_HOST, TIMELINE_QUEUE, TIMELINE_CHAIN };

struct timeline {
    uint64_t floor; /* everyone is taken to know the steps up to here */
    uint64_t last;
    uint64_t completed; /* some thread has seen these complete */
    uint64_t ended;     /* ... or fail */
    uint64_t flushed;
    enum timeline_kind kind;
    uint32_t number;         /* its index in timelines.all */
    struct queue *queue;     /* of a TIMELINE_QUEUE, while it has unflushed commands */
    struct timeline *chains; /* of a TIMELINE_QUEUE: those not yet finished */
    /* Of a TIMELINE_CHAIN: the timeline that all its commands are also on, and where the last of
     * them lies there. */
    struct timeline *lane;
    uint64_t last_in_lane;
    struct timeline **list, *prev, *next;
};

struct stamp {
    struct timeline *timeline; /* NULL for nowhere */
    uint64_t at;
};

struct timelines {
    ARRAY(struct timeline *) all;
    struct timeline *finished, *unused;
    size_t finished_count, unused_count;
    uint64_t retired_unfinished;
    uint64_t era; /* ends at the latest when an eighth of those in use have been retired */
    size_t retired_in_era;
};

static inline bool stamp_is_retired(struct stamp stamp)
{
    return !stamp.timeline || stamp.at <= stamp.timeline->floor;
}

static inline size_t timelines_in_use(const struct timelines *timelines)
{
    return timelines->all.count - timelines->unused_count;
}

/* The timeline of `previous`, no longer finished; or a new one if that is retired. */
struct timeline *timelines_open(struct timelines *timelines, struct stamp previous,
                                enum timeline_kind kind);

/* The step after `previous`. */
static inline struct stamp timelines_advance(struct timelines *timelines, struct stamp previous,
                                             enum timeline_kind kind, uint64_t now)
{
    struct timeline *timeline = previous.timeline;
    if (stamp_is_retired(previous) || timeline->list)
        timeline = timelines_open(timelines, previous, kind);
    /* Host positions must stay equal to the times that the trace's own edges name. */
    bool may_repeat = kind == TIMELINE_HOST && timeline->last > timeline->floor;
    timeline->last = now > timeline->last ? now : timeline->last + !may_repeat;
    INVARIANT(timeline->kind == kind && timeline->last > timeline->floor);
    return (struct stamp){timeline, timeline->last};
}

/* Gives the command at `place` a position after `previous` on a chain. */
struct stamp timelines_extend_chain(struct timelines *timelines, struct stamp previous,
                                    struct stamp place);
void timelines_note_completed(struct timelines *timelines, struct stamp stamp);
/* The timeline will most likely get no further step. */
void timelines_finish(struct timelines *timelines, struct timeline *timeline);
void timelines_retire(struct timelines *timelines, struct timeline *timeline);
void timelines_free(struct timelines *timelines);

#endif
