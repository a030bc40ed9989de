/* What forcing asks the driver about a queue. */
#ifndef CLRACE_FORCE_QUEUES_H
#define CLRACE_FORCE_QUEUES_H

#include "base/opencl.h"

#include <stdbool.h>

/* NULL for a queue that is not valid. */
cl_context queues_context(cl_command_queue queue);
/* PoCL's one-threaded device lets a wait return before a gated command has run, and then hangs when
 * the event is set. */
bool queues_mishandle_user_events(cl_command_queue queue);
/* On PoCL a blocking call or a marker waits for all of an out-of-order queue. */
bool queues_drain_needlessly(cl_command_queue queue);
/* A new in-order queue on the same device, with profiling if that one has it; or NULL. */
cl_command_queue queues_make_twin(cl_command_queue queue);

#endif
