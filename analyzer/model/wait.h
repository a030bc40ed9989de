/* Open calls, and how the host learns that commands have ended. */
#ifndef CLRACE_MODEL_WAIT_H
#define CLRACE_MODEL_WAIT_H

#include "model/model.h"

/* Opens the current call. */
struct call *call_open(struct model *model);
/* The call will return only after the event, and takes over the caller's reference to it. */
void call_await(struct model *model, struct call *call, struct event *event);
/* The current call, if it was opened; and its end. */
struct call *call_returning(const struct model *model);
void call_close(struct model *model, struct call *call);

/* The event behind a handle of the current call. NULL, with a doubt in `order`, if unknown. */
struct event *wait_find_event(struct model *model, uint64_t address, struct order *order);
/* The current actor has seen the event complete, or fail. */
void wait_learn(struct model *model, struct event *event);
void wait_learn_start(struct model *model, struct event *event);
void wait_note_failure(struct model *model, struct event *event);

void wait_enter_finish(struct model *model, struct queue *queue);
void wait_enter_events(struct model *model, struct trace_words events);
void wait_enter_poll(struct model *model, const struct trace_event_status *poll);
void wait_return(struct model *model, struct call *call);
void wait_set_user_event(struct model *model, const struct trace_event_status *set);

#endif
