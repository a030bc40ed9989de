/* User events, which hold their waiters until the program sets them. */
#ifndef CLRACE_MODEL_CALLS_USER_EVENT_H
#define CLRACE_MODEL_CALLS_USER_EVENT_H

#include "model/state/state.h"

void user_event_set(struct model *model, const struct trace_event_status *set);

#endif
