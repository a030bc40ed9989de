/* What the recorder knows about the calling thread. */
#ifndef CLRACE_RECORD_THREAD_H
#define CLRACE_RECORD_THREAD_H

#include "record/stopwatch.h"

#include <stdbool.h>
#include <stdint.h>

struct thread_state {
    uint64_t latest_ns; /* the latest stamp; each is greater than the one before */
    uint32_t actor;     /* the thread's own, or that of the running callback; 0 until needed */
    uint32_t id;        /* the kernel's; 0 until needed */
    uint32_t callback_depth;
    uint32_t callback_run; /* each run of a callback has its own number; 0 outside callbacks */
    uint32_t callback_runs;
    uint32_t level; /* how many calls and callbacks are open */
    /* Inside an OpenCL call, in clrace or in the driver, and not in a callback of the program. */
    bool in_call;
    /* Inside the recorder, whose own munmap and free must not lead back into it. */
    bool in_recorder;
    bool is_braked; /* the trace has run too far ahead of its analysis */
    struct thread_log *log;
    const struct entrance *entrance; /* the way by which the current call came in */
};

/* Static thread-local storage is scarce for a library that the loader opens as a layer, so anything
 * large belongs behind a pointer. */
extern _Thread_local struct thread_state this_thread;

/* Gives the thread its id and an actor if it has none yet, and returns the current actor. */
__attribute__((cold)) uint32_t thread_become_actor(void);

static inline uint32_t thread_actor(void)
{
    return this_thread.actor && this_thread.id ? this_thread.actor : thread_become_actor();
}

/* The actor for callbacks at this thread's `callback_depth`. */
uint32_t thread_callback_actor(void);

/* Makes a reading of the stopwatch greater than every earlier stamp of this thread. */
static inline uint64_t thread_stamp_at(uint64_t now)
{
    return this_thread.latest_ns = now > this_thread.latest_ns ? now : this_thread.latest_ns + 1;
}

static inline uint64_t thread_stamp(void)
{
    return thread_stamp_at(stopwatch_now());
}

#endif
