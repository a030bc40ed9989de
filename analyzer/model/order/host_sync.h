/* What actors learn from each other through locks and the like. */
#ifndef CLRACE_MODEL_ORDER_HOST_SYNC_H
#define CLRACE_MODEL_ORDER_HOST_SYNC_H

#include "model/order/actor.h"

/* False if the note recalls a digest that is not known. */
bool actors_synchronise(struct actors *actors, struct actor *actor, const struct trace_sync *sync);

#endif
