/* How the host learns that commands have ended. */
#ifndef CLRACE_MODEL_CALLS_WAIT_H
#define CLRACE_MODEL_CALLS_WAIT_H

#include "model/calls/call.h"

/* The event behind a handle of the current call. NULL, with a doubt in `order`, if unknown. */
struct event *wait_find_event(struct model *model, uint64_t address, struct order *order);
/* The current actor has seen the event complete, or fail. */
void wait_learn(struct model *model, struct event *event);
void wait_learn_start(struct model *model, struct event *event);
void wait_note_failure(struct model *model, struct event *event);

void wait_enter_finish(struct model *model, struct queue *queue);
/* All commands of the context have ended, without a result. */
void wait_terminate_context(struct model *model, uint64_t context);
void wait_enter_events(struct model *model, struct trace_words events);
void wait_enter_poll(struct model *model, const struct trace_event_status *poll);
void wait_return(struct model *model, struct call *call);
/* Whether another thread's wait returns too soon after now to tell which came first. */
bool model_wait_is_imminent(const struct model *model);
/* Whether an open wait may cover the command, as when another thread's exit cut it short. */
bool model_may_be_waiting_for(const struct model *model, const struct command *command);

#endif
