/* Threads and callbacks, and what each of them knows. All that an actor knows has completed. */
#ifndef CLRACE_MODEL_ORDER_ACTOR_H
#define CLRACE_MODEL_ORDER_ACTOR_H

#include "base/table.h"
#include "model/order/order.h"

#include <clrace/records.h>

/* Past these, knowledge is rounded up, which can hide a warning but no error. */
enum { ACTOR_KEPT_SNAPSHOTS = 64, ACTORS_KEPT_ENDED = 2048 };
/* For an actor that has ended, and for all once clocks take much memory. */
enum { ACTOR_FEW_SNAPSHOTS = 8 };

/* More would take time and memory by the square of their number. */
enum { ACTORS_MAX_ALIVE = 4096 };

/* What an actor passed on through locks from some time on. A lock released long ago can be taken
 * at any moment, so the past is needed too. */
struct snapshot {
    uint64_t from_ns;
    uint64_t made_ns;  /* later than that if it took over an earlier span */
    struct stamp last; /* the actor's own final step in that span */
    struct clock *clock, *lineage;
};

struct actor {
    uint64_t id;
    uint64_t first_ns;
    struct stamp stamp; /* its latest step; each callback gets a timeline of its own */
    struct order order;
    struct clock *lineage; /* what it knows through thread creation and joining alone */
    ARRAY(struct snapshot) snapshots;
    struct call *call;         /* the innermost open one that needs its return */
    struct callback *callback; /* the one that it is running */
    size_t lane_hint;          /* its lane in the queue that it used last */
    bool runs_callbacks, has_called, has_ended;
    struct actor *prev, *next;
    UT_hash_handle hh;
};

/* See struct trace_sync. */
struct digest {
    uint64_t number;
    struct clock *known, *lineage;
};

/* More digests than the layer names, as two threads' stamps may be slightly out of order. */
enum { ACTORS_SHORTCUTS = 1024, ACTORS_DIGESTS = 16 * TRACE_DIGESTS };

struct actors {
    struct actor *table, *current, *ended;
    size_t ended_count;
    struct clock *forgotten;                   /* what the actors that are no longer kept knew */
    struct digest digests[ACTORS_DIGESTS];     /* by the remainder of the number */
    struct actor *shortcuts[ACTORS_SHORTCUTS]; /* the newest with each remainder of the id */
};

/* Makes the actor current and moves it to `now`. NULL if there are too many. */
struct actor *actors_step(struct actors *actors, struct timelines *timelines, uint32_t id,
                          uint64_t now);
struct actor *actors_find(const struct actors *actors, uint64_t id);
void actors_end(struct actors *actors, struct timelines *timelines, struct actor *actor);
void actors_free(struct actors *actors);

/* Call after the actor's order has grown. */
void actor_publish(struct actor *actor);
/* The end of a callback: the next one begins knowing nothing. */
void actor_reset(struct actor *actor, struct timelines *timelines);
/* Adds all that the actor knows, its own steps included. */
void actor_tell(const struct actor *actor, struct clock **clock);

static inline struct snapshot *actor_latest(const struct actor *actor)
{
    INVARIANT(actor->snapshots.count > 0);
    return &actor->snapshots.items[actor->snapshots.count - 1];
}

static inline struct viewpoint actor_viewpoint(const struct actor *actor)
{
    return (struct viewpoint){&actor->order, actor->stamp};
}

static inline bool actor_knows(const struct actor *actor, struct stamp stamp)
{
    return viewpoint_knows(actor_viewpoint(actor), stamp);
}

#endif
