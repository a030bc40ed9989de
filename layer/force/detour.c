#include "force/detour.h"

#include "force/gate.h"
#include "force/queues.h"
#include "objects/driver.h"

static void release(enum trace_object type, const void *object)
{
    gate_release((struct trace_handle){.type = type, .address = (uintptr_t)object});
}

/* A marker would wait for more than the barriers, so a fill of one byte stands in for the command.
 */
static bool follow_barriers(cl_command_queue twin, cl_command_queue queue)
{
    cl_mem scrap = DRIVER(clCreateBuffer)(queues_context(queue), 0, 1, NULL, NULL);
    if (!scrap)
        return false;
    cl_event filled;
    cl_int status = DRIVER(clEnqueueFillBuffer)(queue, scrap, "", 1, 0, 1, 0, NULL, &filled);
    if (status == CL_SUCCESS) {
        DRIVER(clFlush)(queue);
        status = DRIVER(clEnqueueMarkerWithWaitList)(twin, 1, &filled, NULL);
        DRIVER(clReleaseEvent)(filled);
    }
    release(TRACE_OBJECT_MEMORY, scrap);
    return status == CL_SUCCESS;
}

bool detour_begin(const struct trace_enqueue *enqueue, struct submission *submission)
{
    cl_command_queue queue = (cl_command_queue)enqueue->queue;
    bool can_move = enqueue->command <= TRACE_UNMAP && !enqueue->command_buffer;
    cl_command_queue twin = can_move && !submission->detour && queues_drain_needlessly(queue)
                                ? queues_make_twin(queue)
                                : NULL;
    if (twin && follow_barriers(twin, queue)) {
        submission->detour = twin;
        return true;
    }
    if (twin)
        release(TRACE_OBJECT_QUEUE, twin);
    return false;
}

void detour_end(struct forced_step *step, const struct trace_enqueue *enqueue,
                const struct submission *submission)
{
    if (submission->event && DRIVER(clRetainEvent)(submission->event) == CL_SUCCESS) {
        step->detoured = submission->event;
        step->left_queue = (cl_command_queue)enqueue->queue;
    }
    release(TRACE_OBJECT_QUEUE, submission->detour);
}

/* After a release the queue may be gone, which is the last chance too. */
static bool covers_queue(const struct trace_record *record, cl_command_queue queue)
{
    const struct trace_enqueue *enqueue = &record->enqueue;
    switch (record->kind) {
    case TRACE_FINISH:
        return record->queue == (uintptr_t)queue;
    case TRACE_RELEASE:
        return record->reference.object.address == (uintptr_t)queue;
    case TRACE_ENQUEUE:
        return enqueue->queue == (uintptr_t)queue && !enqueue->waits.count &&
               (enqueue->command == TRACE_MARKER || enqueue->command == TRACE_BARRIER);
    default:
        return false;
    }
}

static bool has_returned(const struct forced_step *step, unsigned role)
{
    (void)role;
    return !step->left_queue;
}

void detour_follow(struct forced_step *step, const struct trace_record *record)
{
    cl_command_queue queue = step->left_queue;
    bool is_done = queue && step_is_done(step, step->plan->call_count - 1);
    if (!queue || !(is_done || covers_queue(record, queue)))
        return;
    cl_event event = atomic_exchange(&step->detoured, NULL);
    if (!event) {
        step_await(step, has_returned, 0);
        return;
    }
    if (!is_done)
        DRIVER(clEnqueueMarkerWithWaitList)(queue, 1, &event, NULL);
    step->left_queue = NULL;
    DRIVER(clReleaseEvent)(event);
}
