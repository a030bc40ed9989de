/* Turns an enqueue call into commands. */
#ifndef CLRACE_MODEL_CALLS_ENQUEUE_H
#define CLRACE_MODEL_CALLS_ENQUEUE_H

#include "model/model.h"

void enqueue_enter(struct model *model, const struct trace_enqueue *record);
/* Gives the command's event its handle. */
void enqueue_return(struct model *model, struct call *call);

/* For command buffers, whose commands take the same two steps as any other. The first gives an
 * unsealed event, and the second the event that stands for its end; the caller owns both. */
struct event *enqueue_begin(struct model *model, struct queue *queue, struct work *work,
                            bool has_wait_list);
struct event *enqueue_end(struct model *model, struct event *event, uint64_t callback);

#endif
