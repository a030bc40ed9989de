/* Calls that create, retain, hand out and release objects. */
#ifndef CLRACE_MODEL_CALLS_LIFETIME_H
#define CLRACE_MODEL_CALLS_LIFETIME_H

#include "model/calls/call.h"

void lifetime_enter_create(struct model *model, const struct trace_create *record);
/* `call` is NULL unless the entry opened one. */
void lifetime_return_create(struct model *model, const struct trace_create *record,
                            const struct call *call);
void lifetime_retain(struct model *model, struct trace_handle handle);
void lifetime_enter_release(struct model *model, const struct trace_reference *record);
void lifetime_return_blocking_free(struct model *model, struct object *allocation);
void lifetime_reveal(struct model *model, const struct trace_query_handles *record);
/* The program gives up the allocations now; they are freed when the command starts. */
void lifetime_enqueue_free(struct model *model, const struct event *event);
/* Like model_use, but a queue that accepts a command is taken to exist. */
struct queue *lifetime_use_queue(struct model *model, uint64_t address);

#endif
