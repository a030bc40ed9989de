/* Turns an enqueue call into commands. */
#ifndef CLRACE_MODEL_CALLS_ENQUEUE_H
#define CLRACE_MODEL_CALLS_ENQUEUE_H

#include "model/calls/call.h"

void enqueue_enter(struct model *model, const struct trace_enqueue *record);
/* Gives the command's event its handle. */
void enqueue_return(struct model *model, struct call *call);

#endif
