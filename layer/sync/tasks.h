/* Jobs that a runtime's own scheduler hands to threads: OpenMP tasks and the jobs of GLib's pools.
 * They all share one cell, so a job follows every job that was submitted or had ended before it
 * began. That covers whatever dependences they declare. */
#ifndef CLRACE_SYNC_TASKS_H
#define CLRACE_SYNC_TASKS_H

#include "sync/runtime.h"

/* A function of up to two words to give the runtime in place of `function`. The job's data stays as
 * it is, since runtimes write into it. */
word tasks_wrap(word function);
void tasks_submit(void);
void tasks_await(void);

#endif
