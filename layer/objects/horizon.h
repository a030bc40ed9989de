/* Order between threads that runs through OpenCL itself: user events, another thread's events, a
 * shared queue, callbacks. The live check must not cry wolf over it and cannot afford to replay it,
 * so a wait that could rest on a step that the thread does not yet follow is taken to follow every
 * call made so far. */
#ifndef CLRACE_OBJECTS_HORIZON_H
#define CLRACE_OBJECTS_HORIZON_H

#include "sync/thread_clock.h"

#include <clrace/records.h>

void horizon_before_enqueue(const struct thread_clock *clock, const struct trace_record *record);
void horizon_after_call(struct thread_clock *clock, const struct trace_record *record);
void horizon_reach_present(struct thread_clock *clock);
void horizon_after_fork(void);

#endif
