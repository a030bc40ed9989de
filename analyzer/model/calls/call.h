/* A call between its entry and its return. Only those that have work to do then are opened. */
#ifndef CLRACE_MODEL_CALLS_CALL_H
#define CLRACE_MODEL_CALLS_CALL_H

#include "model/commands/event.h"

struct call {
    struct site site;
    enum trace_kind kind;
    const uint64_t *return_ns; /* in its record, which may yet be completed */
    struct actor *actor;
    struct event *result;  /* of an enqueue */
    struct event *awaited; /* if it blocks or polls */
    struct object *source; /* what a clone copies, or a blocking free frees */
    struct call *outer;
    struct call *prev, *next;
};

/* Opens the current call. */
struct call *call_open(struct model *model);
/* The call will return only after the event, and takes over the caller's reference to it. */
void call_await(struct model *model, struct call *call, struct event *event);
/* The current call, if it was opened; and its end. */
struct call *call_returning(const struct model *model);
void call_close(struct model *model, struct call *call);

#endif
