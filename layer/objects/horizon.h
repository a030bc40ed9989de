/* The order's answer to the live check, which asks about other threads' calls and not about
 * commands. It cannot afford to replay user events, shared queues and callbacks, and must not cry
 * wolf over them. So a wait that could rest on a call that the thread does not yet follow is taken
 * to follow every call made so far. */
#ifndef CLRACE_OBJECTS_HORIZON_H
#define CLRACE_OBJECTS_HORIZON_H

#include "objects/handles.h"
#include "sync/thread_clock.h"

#include <clrace/records.h>

void horizon_before_enqueue(const struct thread_clock *waiter, struct queue *queue,
                            const struct trace_record *record);
/* The same for a command that waits for nothing but its queue. */
void horizon_before_bare_enqueue(const struct thread_clock *waiter, struct queue *queue,
                                 uint64_t entry_ns);
/* The thread has waited for commands of `queue`; NULL stands for anything. */
void horizon_after_wait(struct thread_clock *waiter, const struct queue *queue);

#endif
