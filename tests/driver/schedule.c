/* Queues and events. One lock guards them all, which must not pass for the program's own. */
#include "driver.h"
#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

typedef void(CL_CALLBACK *event_notify)(cl_event, cl_int, void *);

struct callback {
    event_notify notify;
    void *data;
    cl_int on_status;
    struct callback *next;
};

struct _cl_event {
    struct object object;
    cl_command_queue queue; /* NULL for a user event */
    struct command command;
    cl_int status;
    struct callback *callbacks;
    cl_event next;
    cl_uint wait_count;
    cl_event waits[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static cl_event pending; /* in the order of enqueueing */

static bool is_ready(cl_event event)
{
    const struct command *command = &event->command;
    if (event->status != CL_SUBMITTED || (command->consumes && !command->consumes->signalled))
        return false;
    bool in_order = !(event->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (cl_event earlier = pending; earlier != event; earlier = earlier->next) {
        bool holds = in_order || command->follows_all || earlier->command.holds_all;
        if (holds && earlier->queue == event->queue)
            return false;
    }
    for (cl_uint i = 0; i < event->wait_count; i++)
        if (event->waits[i]->status > CL_COMPLETE)
            return false;
    return true;
}

static cl_int outcome_of_waits(cl_uint count, const cl_event *waits)
{
    for (cl_uint i = 0; i < count; i++)
        if (waits[i]->status < 0)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return CL_SUCCESS;
}

/* Drops the lock while the callbacks run. */
static void end_event(cl_event event, cl_int status)
{
    struct callback *callbacks = event->callbacks;
    event->callbacks = NULL;
    event->status = status;
    pthread_cond_broadcast(&ended);
    pthread_mutex_unlock(&lock);
    while (callbacks) {
        struct callback *callback = callbacks;
        callbacks = callback->next;
        callback->notify(event, status < 0 ? status : callback->on_status, callback->data);
        free(callback);
    }
    pthread_mutex_lock(&lock);
}

static void run_ready_commands(void)
{
    for (cl_event event = pending; event;) {
        if (!is_ready(event)) {
            event = event->next;
            continue;
        }
        LL_DELETE(pending, event);
        if (event->command.consumes)
            event->command.consumes->signalled = false;
        if (event->command.signals)
            event->command.signals->signalled = true;
        end_event(event, outcome_of_waits(event->wait_count, event->waits));
        event = pending;
    }
}

static cl_int flush(cl_command_queue queue)
{
    pthread_mutex_lock(&lock);
    for (cl_event event = pending; event; event = event->next)
        if (event->queue == queue)
            event->status = CL_SUBMITTED;
    run_ready_commands();
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    for (cl_uint i = 0; i < count; i++)
        flush(events[i]->queue);
    pthread_mutex_lock(&lock);
    for (cl_uint i = 0; i < count; i++)
        while (events[i]->status > CL_COMPLETE)
            pthread_cond_wait(&ended, &lock);
    pthread_mutex_unlock(&lock);
    return outcome_of_waits(count, events);
}

cl_int submit(cl_command_queue queue, struct command command, WAITS_AND_EVENT)
{
    if ((wait_count == 0) != (waits == NULL))
        return CL_INVALID_EVENT_WAIT_LIST;
    cl_event made = object_new(sizeof *made + wait_count * sizeof *waits, NULL);
    made->queue = queue;
    made->command = command;
    made->status = CL_QUEUED;
    for (; made->wait_count < wait_count; made->wait_count++)
        made->waits[made->wait_count] = waits[made->wait_count];
    pthread_mutex_lock(&lock);
    LL_APPEND(pending, made);
    pthread_mutex_unlock(&lock);
    if (event)
        *event = made;
    bool runs_here = queue->properties & CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL;
    return command.blocking || runs_here ? wait_for_events(1, &made) : CL_SUCCESS;
}

cl_int submit_plain(cl_command_queue queue, cl_bool blocking, WAITS_AND_EVENT)
{
    return submit(queue, (struct command){.blocking = blocking}, PASS_WAITS_AND_EVENT);
}

static cl_int finish(cl_command_queue queue)
{
    return submit(queue, (struct command){.blocking = true, .follows_all = true}, 0, NULL, NULL);
}

static cl_int marker(cl_command_queue queue, WAITS_AND_EVENT)
{
    return submit(queue, (struct command){.follows_all = !wait_count}, PASS_WAITS_AND_EVENT);
}

static cl_int barrier(cl_command_queue queue, WAITS_AND_EVENT)
{
    struct command command = {.follows_all = !wait_count, .holds_all = true};
    return submit(queue, command, PASS_WAITS_AND_EVENT);
}

static cl_int old_marker(cl_command_queue queue, cl_event *event)
{
    return marker(queue, 0, NULL, event);
}

static cl_int old_barrier(cl_command_queue queue)
{
    return barrier(queue, 0, NULL, NULL);
}

static cl_int old_wait_for_events(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    return barrier(queue, count, events, NULL);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    cl_command_queue queue = object_new(sizeof *queue, status);
    *queue = (struct _cl_command_queue){queue->object, context, device, properties};
    return queue;
}

static cl_int queue_info(cl_command_queue queue, cl_command_queue_info name, ANSWER_SPACE)
{
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return ANSWER(cl_context, queue->context);
    case CL_QUEUE_DEVICE:
        return ANSWER(cl_device_id, queue->device);
    case CL_QUEUE_PROPERTIES:
        return ANSWER(cl_command_queue_properties, queue->properties);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_event event_completed(cl_int *status)
{
    return object_new(sizeof(struct _cl_event), status);
}

static cl_event create_user_event(cl_context context, cl_int *status)
{
    cl_event event = event_completed(status);
    event->status = CL_SUBMITTED;
    return event;
}

static cl_int set_user_event(cl_event event, cl_int status)
{
    pthread_mutex_lock(&lock);
    end_event(event, status);
    run_ready_commands();
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

static cl_int set_callback(cl_event event, cl_int on_status, event_notify notify, void *data)
{
    struct callback *callback = malloc(sizeof *callback);
    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    *callback = (struct callback){notify, data, on_status, NULL};
    pthread_mutex_lock(&lock);
    LL_APPEND(event->callbacks, callback);
    if (event->status <= CL_COMPLETE)
        end_event(event, event->status);
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

static cl_int event_info(cl_event event, cl_event_info name, ANSWER_SPACE)
{
    if (name == CL_EVENT_COMMAND_QUEUE)
        return ANSWER(cl_command_queue, event->queue);
    if (name != CL_EVENT_COMMAND_EXECUTION_STATUS)
        return CL_INVALID_VALUE;
    pthread_mutex_lock(&lock);
    cl_int status = event->status;
    pthread_mutex_unlock(&lock);
    return ANSWER(cl_int, status);
}

static cl_int keep_event(cl_event event)
{
    return CL_SUCCESS;
}

static cl_int keep_queue(cl_command_queue queue)
{
    return CL_SUCCESS;
}

void schedule_fill_dispatch(cl_icd_dispatch *table)
{
    table->clCreateCommandQueue = create_queue;
    table->clGetCommandQueueInfo = queue_info;
    table->clRetainCommandQueue = keep_queue;
    table->clReleaseCommandQueue = table->clFlush = flush;
    table->clFinish = finish;
    table->clWaitForEvents = wait_for_events;
    table->clEnqueueMarkerWithWaitList = marker;
    table->clEnqueueBarrierWithWaitList = barrier;
    table->clEnqueueMarker = old_marker;
    table->clEnqueueBarrier = old_barrier;
    table->clEnqueueWaitForEvents = old_wait_for_events;
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_event;
    table->clSetEventCallback = set_callback;
    table->clGetEventInfo = event_info;
    table->clRetainEvent = table->clReleaseEvent = keep_event;
}
