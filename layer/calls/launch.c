/* clEnqueueNDRangeKernel. An owner (live/tenure.h) that repeats a launch without events, on an
 * in-order queue and with no host memory in play, concerns so few parts that it takes a course of
 * its own. */
#include "calls/repeats.h"
#include "calls/submit.h"
#include "live/live.h"
#include "live/tenure.h"
#include "record/thread.h"
#include "stack/stack.h"
#include "sync/self.h"

struct habitual_launch {
    struct live_kernel *kernel;
    uint64_t tenure, queue;
    const struct launch_sizes *sizes;
    cl_int status;
};

static __attribute__((flatten, noinline)) cl_int
submit_launch(cl_command_queue queue, cl_kernel kernel, const struct launch_sizes *sizes,
              cl_uint wait_count, const cl_event *waits, cl_event *event, const void *caller)
{
    struct call call __attribute__((cleanup(call_end)));
    call_begin(&call, TRACE_ENQUEUE, caller);
    enqueue_describe(&call, TRACE_LAUNCH, queue, wait_count, waits, event);
    call.record.enqueue.object = word(kernel);
    call.submission.sizes = *sizes;
    return SUBMIT(clEnqueueNDRangeKernel, queue, kernel, sizes->dimensions, sizes->offset,
                  sizes->global, sizes->local);
}

static bool has_geometry(const struct launch_sizes *sizes, const struct trace_geometry *geometry)
{
    uint64_t difference = sizes->dimensions ^ geometry->dimensions;
    for (cl_uint axis = 0; !difference && axis < geometry->dimensions; axis++)
        difference = (launch_size(sizes->offset, axis) ^ geometry->offset[axis]) |
                     (launch_size(sizes->global, axis) ^ geometry->global[axis]) |
                     (launch_size(sizes->local, axis) ^ geometry->local[axis]);
    return !difference;
}

static __attribute__((noinline)) void record_unusual_return(const struct launch_sizes *sizes,
                                                            cl_int status, uint64_t ns)
{
    struct trace_record record = {TRACE_ENQUEUE, .return_ns = ns, .status = status,
                                  .enqueue.command = TRACE_LAUNCH};
    if (status == CL_SUCCESS)
        record.enqueue.geometry = launch_geometry(sizes);
    record_return(&record, status == CL_SUCCESS ? FORMAT_RETURN_RESULTS : FORMAT_RETURN);
}

static __attribute__((cold, noinline)) void meet_newcomer(struct live_kernel *kernel,
                                                          bool is_to_be_checked)
{
    if (is_to_be_checked)
        live_end_launch(kernel, this_thread.actor, self.clock);
    else
        live_end_use(kernel, this_thread.actor);
}

static void end_launch(struct habitual_launch *call)
{
    bool succeeded = call->status == CL_SUCCESS;
    enum tenure_outcome outcome = tenure_end_launch(call->kernel, call->tenure, succeeded);
    if (outcome != TENURE_LASTS)
        meet_newcomer(call->kernel, outcome == TENURE_ENDED_DURING && succeeded);
    uint64_t ns = thread_stamp();
    const struct trace_geometry *usual = succeeded ? record_usual_geometry() : NULL;
    if (__builtin_expect(usual && has_geometry(call->sizes, usual), true))
        record_usual_return(ns);
    else
        record_unusual_return(call->sizes, call->status, ns);
    repeats_invalidate(call->queue);
    observers_leave(ns);
    this_thread.in_call = false;
}

/* Puts the entry on file, unless the launch turns out to be no habit. */
static bool enter_launch(struct live_kernel *kernel, uint64_t tenure, struct launch_habit launch,
                         const char *function_name)
{
    struct queue *queue = handles_queue(launch.queue);
    if (queue->is_out_of_order || queue->is_synchronous)
        return false;
    repeats_invalidate(launch.queue);
    launch.stack = stack_capture();
    int slot = record_find_launch(&launch);
    if (slot < 0)
        return false;
    uint64_t ns = thread_stamp();
    if (!tenure_begin_launch(kernel, tenure, ns, function_name, launch.stack))
        return false;
    observers_before_bare_launch(queue, ns);
    record_habitual_launch((uint8_t)slot, ns);
    return true;
}

__attribute__((flatten)) cl_int on_launch(cl_command_queue queue, cl_kernel kernel,
                                          cl_uint dimensions, const size_t *offset,
                                          const size_t *global, const size_t *local,
                                          cl_uint wait_count, const cl_event *waits,
                                          cl_event *event)
{
    const struct launch_sizes sizes = {dimensions, offset, global, local};
    const struct entrance *entrance = this_thread.entrance;
    bool is_bare = !wait_count && !waits && !event && queue && !this_thread.level &&
                   this_thread.log && record_is_on() && observers_pass_bare_launch();
    struct live_kernel *live = is_bare ? kernels_find(word(kernel)) : NULL;
    uint64_t tenure = live ? tenure_of_launcher(live, this_thread.actor) : 0;
    if (tenure) {
        this_thread.in_call = true;
        observers_enter();
        struct launch_habit launch = {entrance->function, 0, word(queue), word(kernel), {0}};
        if (__builtin_expect(enter_launch(live, tenure, launch, entrance->name), true)) {
            struct habitual_launch call __attribute__((cleanup(end_launch))) = {
                live, tenure, word(queue), &sizes, CALL_UNWOUND};
            return call.status = ((__typeof__(clEnqueueNDRangeKernel) *)entrance->target)(
                       queue, kernel, dimensions, offset, global, local, 0, NULL, NULL);
        }
        observers_leave(0);
    }
    return submit_launch(queue, kernel, &sizes, wait_count, waits, event,
                         __builtin_return_address(0));
}
