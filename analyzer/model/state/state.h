/* All that the replay keeps, and the notices that it gives. Every part above works on this. */
#ifndef CLRACE_MODEL_STATE_STATE_H
#define CLRACE_MODEL_STATE_STATE_H

#include "model/order/actor.h"
#include "model/state/object.h"

/* Each comes with a subject. The call that caused it is model->record. */
enum notice {
    NOTICE_STALE_HANDLE,   /* struct object: used after its last release */
    NOTICE_STALE_ARGUMENT, /* struct stale_argument: released before its launch */
    NOTICE_KERNEL_CALL,    /* struct kernel_object: set, launched or cloned */
    NOTICE_BATCH_CHANGED,  /* struct batch_change: the one before this call */
    NOTICE_ENQUEUED,       /* struct event: a command, with its work */
    NOTICE_STARTED,        /* struct event: the same, once all that precedes it is known */
    NOTICE_FLUSHED,        /* struct queue: by clFlush, or implicitly */
    NOTICE_POLLED,         /* struct event: the host asks for its status */
    NOTICE_LET_GO, /* struct call: it returns although something still holds what it awaits */
    NOTICE_WAITED, /* struct call: it returns, and its actor has not learnt from it yet */
    NOTICE_FREED   /* struct memory: the host frees an allocation */
};

/* What the model could not follow. */
enum model_gap {
    MODEL_GAP_QUEUE,
    MODEL_GAP_MEMORY,
    MODEL_GAP_KERNEL,
    MODEL_GAP_EVENT,
    MODEL_GAP_HELD,
    MODEL_GAP_ACTOR,
    MODEL_GAP_UPDATED,
    MODEL_GAP_COMMAND_BUFFER,
    MODEL_GAP_COUNT
};

struct model {
    void (*listen)(void *context, enum notice notice, void *subject);
    void *listener;
    struct kernel_analyzer *kernels; /* NULL to leave kernels unread */

    const struct trace_record *record;
    struct actor *actor;
    uint64_t now;

    struct timelines timelines;
    struct actors actors;
    struct objects objects;
    struct device *devices;
    struct callback *callbacks;
    struct interned *strings;
    ARRAY(struct pending_link) links;
    struct event *held;
    size_t held_count;
    ARRAY(struct signaller) signallers;
    struct clock *released_to_host; /* what lies before the launches that may release to it */
    struct call *waits;             /* the open calls that await something */

    /* Commands enqueued up to this time may have been waited for in a way that was not seen. */
    uint64_t blind_until;
    const char *blindness;
    uint64_t unmodelled_ns; /* the latest call that may have made unseen objects */
    uint64_t gaps[MODEL_GAP_COUNT];
    uint64_t command_count;
};

static inline void model_notify(const struct model *model, enum notice notice, void *subject)
{
    if (model->listen)
        model->listen(model->listener, notice, subject);
}

/* The object that the current call names, or NULL if it is unknown. Notifies of a released one. */
void *model_use(struct model *model, enum trace_object type, uint64_t address);
/* A terminated copy that lasts as long as the model. */
const char *model_intern(struct model *model, struct trace_bytes text);
void model_free_strings(struct model *model);
void model_go_blind(struct model *model, uint64_t until, const char *why);

#endif
