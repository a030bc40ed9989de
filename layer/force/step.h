/* A step of the schedule as it unfolds, and waiting for it. Threads meet only through its atomics,
 * which they poll: a hold is rare and long, and must be safe wherever a call can be made. */
#ifndef CLRACE_FORCE_STEP_H
#define CLRACE_FORCE_STEP_H

#include "base/opencl.h"

#include <clrace/schedule.h>
#include <stdatomic.h>

struct forced_step {
    const struct schedule_step *plan;
    uint16_t index;
    /* By role: how often the thread has called from there. */
    _Atomic uint32_t calls_seen[SCHEDULE_MOST_CALLS + 1];
    /* A bit for each role. A command is done when it is complete, any other call on its return. */
    _Atomic uint32_t reached, done;
    _Atomic int buffer_references; /* the program's, to `buffer` */
    atomic_bool has_met, is_submitted, is_flushed;
    atomic_bool has_given_way; /* the second of three calls, to its next occurrence */
    atomic_bool is_mapped;     /* the first call is a map, and no unmap has come since */
    _Atomic(cl_command_queue) unflushed;
    /* The queue that the held command has left, and its event: see detour.h. */
    _Atomic(cl_command_queue) left_queue;
    _Atomic(cl_event) detoured;
    _Atomic(cl_mem) buffer;
};

typedef bool step_condition(const struct forced_step *step, unsigned role);

/* The call before `role` is done. */
step_condition step_has_turn;
step_condition step_is_reached, step_is_done, step_never;

/* Waits out the step's patience. Threads that are delayed at once take turns at that, and at the
 * `later_holds` that follow, since their delays could otherwise cancel out. */
void step_delay(const struct forced_step *step, unsigned later_holds);
/* Waits for at most the step's patience, and only briefly once the process exits. Meanwhile
 * Python's other threads can run. */
bool step_await(const struct forced_step *step, step_condition *condition, unsigned role);
/* The same for the condition that the step exists for: tells how the wait ended. If a map has gone
 * first, the host also gets the time to use the mapping. */
bool step_hold(const struct forced_step *step, step_condition *condition, unsigned role);
/* To the launcher, with the step's state filled in. `file` goes along unless it is -1. */
void step_tell(const struct forced_step *step, struct schedule_news news, int file);

/* The exit waits a little for each errand to end: a thread or a command of the layer's must not run
 * among the driver's destructors. */
void step_begin_errand(void);
void step_end_errand(void);
bool step_is_exiting(void);
void step_after_fork(void);

#endif
