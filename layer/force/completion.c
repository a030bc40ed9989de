#include "force/completion.h"

#include "base/descriptors.h"
#include "base/pages.h"
#include "force/gate.h"
#include "force/queues.h"
#include "objects/driver.h"
#include "record/stopwatch.h"

#include <pthread.h>
#include <stdlib.h>

struct follower {
    struct forced_step *step;
    unsigned role;
    /* A file in memory that the driver reads the bytes into; -1 and NULL without. */
    int file;
    void *bytes;
};

static void drop_bytes(struct follower *follower)
{
    pages_unmap(follower->bytes, follower->step->plan->bytes.size);
    descriptors_close(follower->file);
    follower->bytes = NULL;
    follower->file = -1;
}

static void CL_CALLBACK end_following(cl_event event, cl_int status, void *context)
{
    (void)event;
    struct follower *follower = context;
    if (follower->bytes && status == CL_COMPLETE)
        step_tell(follower->step, (struct schedule_news){.kind = NEWS_BYTES}, follower->file);
    drop_bytes(follower);
    follower->step->done |= 1U << follower->role;
    free(follower);
    step_end_errand();
}

/* The host may be forbidden to read the buffer itself. */
static cl_event read_by_copy(const struct forced_step *step, cl_command_queue queue, cl_event after,
                             void *bytes)
{
    const struct schedule_bytes *range = &step->plan->bytes;
    cl_mem copy = DRIVER(clCreateBuffer)(queues_context(queue), 0, range->size, NULL, NULL);
    if (!copy)
        return NULL;
    cl_event copied, read = NULL;
    if (DRIVER(clEnqueueCopyBuffer)(queue, step->buffer, copy, range->offset, 0, range->size, 1,
                                    &after, &copied) == CL_SUCCESS) {
        DRIVER(clEnqueueReadBuffer)
        (queue, copy, CL_FALSE, 0, range->size, bytes, 1, &copied, &read);
        DRIVER(clReleaseEvent)(copied);
    }
    gate_release((struct trace_handle){.type = TRACE_OBJECT_MEMORY, .address = (uintptr_t)copy});
    return read;
}

/* On the command's own queue, so that what follows it there cannot change them first. */
static cl_event read_bytes(struct follower *follower, cl_command_queue queue, cl_event after)
{
    const struct forced_step *step = follower->step;
    const struct schedule_bytes *range = &step->plan->bytes;
    if (!range->size || range->after != follower->role || step->buffer_references <= 0)
        return NULL;
    follower->file = descriptors_move_high(memfd_create("clrace", MFD_CLOEXEC));
    void *bytes =
        ftruncate(follower->file, (off_t)range->size) == 0
            ? mmap(NULL, range->size, PROT_READ | PROT_WRITE, MAP_SHARED, follower->file, 0)
            : MAP_FAILED;
    follower->bytes = bytes == MAP_FAILED ? NULL : bytes;
    cl_event read = follower->bytes ? read_by_copy(step, queue, after, bytes) : NULL;
    if (!read)
        drop_bytes(follower);
    return read;
}

void completion_follow(struct forced_step *step, unsigned role, cl_command_queue queue,
                       cl_event event)
{
    struct follower *follower = malloc(sizeof *follower);
    if (!follower)
        return;
    *follower = (struct follower){step, role, -1, NULL};
    cl_event read = read_bytes(follower, queue, event);
    step_begin_errand();
    /* If this fails the driver may yet write the bytes, so they stay. */
    if (DRIVER(clSetEventCallback)(read ? read : event, CL_COMPLETE, end_following, follower)) {
        free(follower);
        step_end_errand();
    }
    if (read)
        DRIVER(clReleaseEvent)(read);
    DRIVER(clFlush)(queue);
}

struct hidden_command {
    struct dependant dependant;
    const struct forced_step *step;
    struct schedule_news news;
    pthread_t owner;
};

static void reveal(struct dependant *dependant)
{
    struct hidden_command *hidden = (struct hidden_command *)dependant;
    int saved_errno = errno;
    hidden->news.is_foreign = !pthread_equal(hidden->owner, pthread_self());
    hidden->news.begin_ns = stopwatch_now();
    step_await(hidden->step, step_never, 0);
    hidden->news.end_ns = stopwatch_now();
    if (!step_is_exiting())
        step_tell(hidden->step, hidden->news, -1);
    free(hidden);
    errno = saved_errno;
}

void completion_hide(const struct forced_step *step, struct order_call *order,
                     struct schedule_news news)
{
    static const struct dependant_class class = {.dispose = reveal};
    struct hidden_command *hidden = order->queue ? malloc(sizeof *hidden) : NULL;
    if (!hidden)
        return;
    *hidden = (struct hidden_command){{.class = &class}, step, news, pthread_self()};
    spin_lock(&order_lock);
    order_depend(order, &hidden->dependant);
    spin_unlock(&order_lock);
}
