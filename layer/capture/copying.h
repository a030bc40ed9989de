/* The commands that put a launch's data into its ticket's rooms. None blocks or flushes. */
#ifndef CLRACE_CAPTURE_COPYING_H
#define CLRACE_CAPTURE_COPYING_H

#include "capture/leftovers.h"
#include "capture/ticket.h"
#include "objects/submission.h"

/* Enqueues them behind the wait list of the submission, and makes that follow them. Gives their
 * events. It takes no lock, and another thread may end the ticket before it returns.
 * Unless it may copy, the ticket ends without data. */
struct leftover *copying_enqueue(struct ticket *ticket, const struct trace_enqueue *enqueue,
                                 struct submission *submission, bool may_copy);

#endif
