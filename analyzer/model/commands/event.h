/* The dependency graph. Every command has an event, and so has each host wait. An event is *held*
 * until all that it depends on is resolved, which lets edges point backwards in the trace; once it
 * is resolved its order is final. */
#ifndef CLRACE_MODEL_COMMANDS_EVENT_H
#define CLRACE_MODEL_COMMANDS_EVENT_H

#include "model/commands/command.h"
#include "model/state/state.h"

/* Past this, the oldest held command is let go with a doubt. */
enum { EVENTS_MAX_HELD = 1 << 17 };

enum event_kind {
    EVENT_COMMAND,
    EVENT_JOIN, /* only gathers others */
    EVENT_USER,
    EVENT_SIGNAL, /* the signal that a semaphore wait is paired with */
    EVENT_BODY    /* the return of a native kernel or a free function */
};

enum link_kind {
    LINK_WAIT_LIST, /* failure passes along it too */
    LINK_QUEUE,
    LINK_LANE,    /* into the join of all of a lane's commands, which needs no chains */
    LINK_PART,    /* to a lane known only in part: it gives the prerequisites of all of it */
    LINK_OBSERVED /* in the observed order only */
};

struct link {
    struct event *event;
    enum link_kind kind;
};

struct event {
    uint32_t references;
    uint32_t open; /* unresolved prerequisites, and one more until it is sealed */
    enum event_kind kind;
    bool is_resolved, has_failed, is_held, is_marked;
    uint32_t unflushed_polls;
    struct order order;      /* of its start, without the two stamps below */
    struct stamp issuer;     /* the host step that made it */
    struct stamp place;      /* whoever follows it knows this much of a queue's timeline */
    struct command *command; /* also for a join that stands in for one */
    struct object *owner;    /* of a user event */
    struct event *gate;      /* while it is held: a user event that held it, or NULL */
    struct work work;        /* until it is resolved */
    ARRAY(struct link) waiters;
    ARRAY(struct event *) blockers;
    struct event *prev, *next;
};

/* An event's handle. */
struct event_object {
    struct object object;
    struct event *event; /* NULL once nothing can name it any more */
};

extern const struct object_class event_object_class;

/* Unsealed, so that prerequisites can be added. */
struct event *event_new(enum event_kind kind);
void event_depend(struct model *model, struct event *event, struct event *on, enum link_kind kind);
void event_seal(struct model *model, struct event *event);
/* The event was seen to end: whatever still holds it was let go by something unseen. */
void event_force(struct model *model, struct event *event);
/* Adds the end of a resolved event to an order that is meant for the current actor. */
void event_tell(struct model *model, struct event *event, struct order *order);
/* Adds its start. */
void event_tell_start(const struct event *event, struct order *order);
/* An unset user event that holds it back, or NULL. */
struct event *event_find_gate(struct event *event);
/* Where a command stands when it starts. */
struct viewpoint event_viewpoint(const struct event *event);

static inline struct event *event_share(struct event *event)
{
    if (event)
        event->references++;
    return event;
}

void event_drop(struct event *event);
/* Replaces what a slot holds. */
void event_store(struct event **slot, struct event *event);
void events_trim(struct model *model);
void events_free(struct model *model);

#endif
