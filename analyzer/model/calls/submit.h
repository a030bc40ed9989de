/* The two steps that put a command on a queue, for an enqueue and a command buffer alike. */
#ifndef CLRACE_MODEL_CALLS_SUBMIT_H
#define CLRACE_MODEL_CALLS_SUBMIT_H

#include "model/commands/lane.h"

static inline bool covers_queue(enum trace_command kind, bool has_wait_list)
{
    return (kind == TRACE_MARKER || kind == TRACE_BARRIER) && !has_wait_list;
}

/* The first step gives an
 * unsealed event, and the second the event that stands for its end; the caller owns both. */
struct event *submit_begin(struct model *model, struct queue *queue, struct work *work,
                           bool has_wait_list);
struct event *submit_end(struct model *model, struct event *event, uint64_t callback);

#endif
