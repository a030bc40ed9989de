/* A command on its way to the driver. Loans, capture and forcing read it and ask for changes here;
 * calls/submit.c alone makes them. The trace keeps what the program asked for. */
#ifndef CLRACE_OBJECTS_SUBMISSION_H
#define CLRACE_OBJECTS_SUBMISSION_H

#include "base/opencl.h"

#include <clrace/records.h>

enum { SUBMISSION_MOST_ADDED_WAITS = 4 };

/* A launch's sizes as the program gave them. The driver has not vouched for the pointers yet. */
struct launch_sizes {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
};

static inline uint64_t launch_size(const size_t *sizes, cl_uint axis)
{
    return sizes ? sizes[axis] : 0;
}

static inline struct trace_geometry launch_geometry(const struct launch_sizes *sizes)
{
    struct trace_geometry geometry = {.dimensions = sizes->dimensions < 3 ? sizes->dimensions : 3};
    for (cl_uint axis = 0; axis < geometry.dimensions; axis++) {
        geometry.offset[axis] = launch_size(sizes->offset, axis);
        geometry.global[axis] = launch_size(sizes->global, axis);
        geometry.local[axis] = launch_size(sizes->local, axis);
    }
    return geometry;
}

struct submission {
    /* The program's own wait list, and its place for the event. */
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *program_event;
    /* Three functions of OpenCL 1.0 lack one of these parameters, or both. */
    bool takes_waits, gives_event;
    struct launch_sizes sizes; /* of a launch only */

    /* Changes that are asked for before the driver is called. */
    bool wants_event;
    cl_command_queue detour; /* takes the command in place of its own queue, unless NULL */
    bool drops_own_waits;    /* an added event follows them all */
    uint8_t added_wait_count;
    cl_event added_waits[SUBMISSION_MOST_ADDED_WAITS];

    /* After success, if the program or wants_event asked for one; otherwise NULL. Retain it to use
     * it after the call. */
    cl_event event;
};

/* Makes the command wait for `event` too. False where that would change its meaning or its status:
 * a marker or barrier without a list waits for all earlier commands, and a bad list must fail. */
static inline bool submission_add_wait(struct submission *submission,
                                       const struct trace_enqueue *enqueue, cl_event event)
{
    bool is_fence = enqueue->command == TRACE_MARKER || enqueue->command == TRACE_BARRIER;
    if (!submission->takes_waits || submission->added_wait_count == SUBMISSION_MOST_ADDED_WAITS ||
        enqueue->waits.count != submission->wait_count ||
        (!submission->wait_count && (is_fence || submission->waits)))
        return false;
    submission->added_waits[submission->added_wait_count++] = event;
    return true;
}

#endif
