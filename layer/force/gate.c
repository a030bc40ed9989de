#include "force/gate.h"

#include "base/spin.h"
#include "force/queues.h"
#include "objects/driver.h"
#include "record/thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* Some drivers block in an enqueue until its gate opens. */
enum { SUBMIT_PATIENCE_MS = 50 };

struct gate {
    struct forced_step *step;
    step_condition *condition;
    unsigned role;
    cl_event event;
};

struct retained {
    struct retained *next;
    struct trace_handle object;
};

static struct spin lock;
static unsigned closed_gates;
static struct retained *retained;

#define COUNT_REFERENCE(type, name, handle) \
    (change > 0 ? DRIVER(clRetain##name) : DRIVER(clRelease##name))((type)(handle))

/* False for the kinds of object that need no keeping. */
static bool count_reference(struct trace_handle object, int change)
{
    switch (object.type) {
    case TRACE_OBJECT_CONTEXT:
        return !COUNT_REFERENCE(cl_context, Context, object.address);
    case TRACE_OBJECT_QUEUE:
        return !COUNT_REFERENCE(cl_command_queue, CommandQueue, object.address);
    case TRACE_OBJECT_MEMORY:
        return !COUNT_REFERENCE(cl_mem, MemObject, object.address);
    case TRACE_OBJECT_PROGRAM:
        return !COUNT_REFERENCE(cl_program, Program, object.address);
    case TRACE_OBJECT_KERNEL:
        return !COUNT_REFERENCE(cl_kernel, Kernel, object.address);
    case TRACE_OBJECT_SAMPLER:
        return !COUNT_REFERENCE(cl_sampler, Sampler, object.address);
    default:
        return false;
    }
}

/* False if no gate is closed. */
static bool postpone_releases(void)
{
    spin_lock(&lock);
    bool is_closed = closed_gates > 0;
    closed_gates += is_closed;
    spin_unlock(&lock);
    return is_closed;
}

static void resume_releases(struct retained *more)
{
    spin_lock(&lock);
    if (more) {
        more->next = retained;
        retained = more;
    }
    struct retained *due = --closed_gates ? NULL : retained;
    retained = due ? NULL : retained;
    spin_unlock(&lock);
    for (struct retained *next; due; due = next) {
        next = due->next;
        count_reference(due->object, -1);
        free(due);
    }
}

void gate_before_release(struct trace_handle object)
{
    if (!object.address || !postpone_releases())
        return;
    struct retained *more = malloc(sizeof *more);
    if (more && count_reference(object, 1)) {
        more->object = object;
    } else {
        free(more);
        more = NULL;
    }
    /* The release would have done so. */
    if (more && object.type == TRACE_OBJECT_QUEUE)
        DRIVER(clFlush)((cl_command_queue)object.address);
    resume_releases(more);
}

void gate_release(struct trace_handle object)
{
    gate_before_release(object);
    count_reference(object, -1);
}

static bool is_submitted(const struct forced_step *step, unsigned role)
{
    (void)role;
    return step->is_submitted;
}

static void open_gate(struct gate *gate)
{
    DRIVER(clSetUserEventStatus)(gate->event, CL_COMPLETE);
    step_await(gate->step, is_submitted, 0);
    DRIVER(clReleaseEvent)(gate->event);
    resume_releases(NULL);
    free(gate);
    step_end_errand();
}

static void *keep_gate(void *context)
{
    struct gate *gate = context;
    this_thread.in_call = true;
    step_hold(gate->step, gate->condition, gate->role);
    for (int waited_ms = 0; waited_ms < SUBMIT_PATIENCE_MS && !gate->step->is_submitted;
         waited_ms++)
        usleep(1000);
    open_gate(gate);
    return NULL;
}

/* The thread takes none of the program's signals, but a driver may run a kernel on it. */
static bool start_keeper(struct gate *gate)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    bool has_started = pthread_create(&thread, NULL, keep_gate, gate) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_started)
        pthread_detach(thread);
    return has_started;
}

static cl_event make_event(cl_command_queue queue)
{
    cl_context context = queues_mishandle_user_events(queue) ? NULL : queues_context(queue);
    return context ? DRIVER(clCreateUserEvent)(context, NULL) : NULL;
}

/* A marker or barrier without a list waits for all earlier commands, so one of those can wait in
 * its place. */
static bool put_behind(cl_event event, const struct trace_enqueue *enqueue,
                       struct submission *submission)
{
    bool is_fence = enqueue->command == TRACE_MARKER || enqueue->command == TRACE_BARRIER;
    return submission_add_wait(submission, enqueue, event) ||
           (is_fence && !submission->wait_count && DRIVER(clEnqueueMarkerWithWaitList) &&
            DRIVER(clEnqueueMarkerWithWaitList)((cl_command_queue)enqueue->queue, 1, &event,
                                                NULL) == CL_SUCCESS);
}

bool gate_hold(struct forced_step *step, step_condition *condition, unsigned role,
               const struct trace_enqueue *enqueue, struct submission *submission)
{
    bool needs_gate = !condition(step, role) && !enqueue->blocking;
    struct gate *gate = needs_gate ? malloc(sizeof *gate) : NULL;
    cl_event event = gate ? make_event((cl_command_queue)enqueue->queue) : NULL;
    if (event && put_behind(event, enqueue, submission)) {
        *gate = (struct gate){step, condition, role, event};
        spin_lock(&lock);
        closed_gates++;
        spin_unlock(&lock);
        step_begin_errand();
        if (start_keeper(gate))
            return true;
        /* The event stays, since the command is about to name it. */
        DRIVER(clSetUserEventStatus)(event, CL_COMPLETE);
        resume_releases(NULL);
        step_end_errand();
    } else if (event) {
        DRIVER(clReleaseEvent)(event);
    }
    free(gate);
    step_hold(step, condition, role);
    return false;
}

void gate_after_fork(void)
{
    spin_unlock(&lock);
    closed_gates = 0;
    retained = NULL;
}
