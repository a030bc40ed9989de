/* Events and semaphores, and the commands that only order others. */
#include "calls/callback.h"
#include "calls/submit.h"

cl_int on_wait(cl_uint count, const cl_event *events)
{
    CALL(TRACE_WAIT);
    call.record.events = call_copy_words(&call, events, count);
    call_enter(&call);
    return call_status(&call, NEXT(clWaitForEvents)(count, events));
}

cl_int on_set_user_event(cl_event event, cl_int status)
{
    CALL(TRACE_SET_USER_EVENT);
    call.record.event_status = (struct trace_event_status){word(event), status};
    call_enter(&call);
    return call_status(&call, NEXT(clSetUserEventStatus)(event, status));
}

cl_int on_event_callback(cl_event event, cl_int on_status, __typeof__(run_event_callback) *function,
                         void *user_data)
{
    CALL(TRACE_REGISTER_CALLBACK);
    struct closure *closure = closure_once(function, user_data, TRACE_OBJECT_EVENT);
    call.record.register_callback = (struct trace_register_callback){
        closure_id(closure), TRACE_ON_EVENT, {TRACE_OBJECT_EVENT, word(event)}, on_status};
    call_enter(&call);
    cl_int status = closure
                        ? NEXT(clSetEventCallback)(event, on_status, run_event_callback, closure)
                        : NEXT(clSetEventCallback)(event, on_status, function, user_data);
    return closure_settle(closure, call_status(&call, status));
}

cl_int on_marker(cl_command_queue queue, cl_event *event)
{
    ENQUEUE(TRACE_MARKER, queue, 0, NULL, event);
    call.submission.takes_waits = false;
    return (cl_int)SUBMIT_OPERANDS(queue);
}

cl_int on_marker_with_waits(cl_command_queue queue, cl_uint wait_count, const cl_event *waits,
                            cl_event *event)
{
    ENQUEUE(TRACE_MARKER, queue, wait_count, waits, event);
    return SUBMIT(clEnqueueMarkerWithWaitList, queue);
}

cl_int on_barrier(cl_command_queue queue)
{
    ENQUEUE(TRACE_BARRIER, queue, 0, NULL, NULL);
    call.submission.takes_waits = call.submission.gives_event = false;
    return (cl_int)SUBMIT_OPERANDS(queue);
}

cl_int on_barrier_with_waits(cl_command_queue queue, cl_uint wait_count, const cl_event *waits,
                             cl_event *event)
{
    ENQUEUE(TRACE_BARRIER, queue, wait_count, waits, event);
    return SUBMIT(clEnqueueBarrierWithWaitList, queue);
}

cl_int on_enqueue_wait(cl_command_queue queue, cl_uint wait_count, const cl_event *waits)
{
    ENQUEUE(TRACE_BARRIER, queue, wait_count, waits, NULL);
    call.submission.gives_event = false;
    return (cl_int)SUBMIT_OPERANDS(queue);
}

cl_int on_signal_semaphores(cl_command_queue queue, cl_uint count,
                            const cl_semaphore_khr *semaphores,
                            const cl_semaphore_payload_khr *payloads, cl_uint wait_count,
                            const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_SIGNAL_SEMAPHORES, queue, wait_count, waits, event);
    call.record.enqueue.semaphores = call_copy_words(&call, semaphores, count);
    return SUBMIT(clEnqueueSignalSemaphoresKHR, queue, count, semaphores, payloads);
}

cl_int on_wait_semaphores(cl_command_queue queue, cl_uint count, const cl_semaphore_khr *semaphores,
                          const cl_semaphore_payload_khr *payloads, cl_uint wait_count,
                          const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_WAIT_SEMAPHORES, queue, wait_count, waits, event);
    call.record.enqueue.semaphores = call_copy_words(&call, semaphores, count);
    return SUBMIT(clEnqueueWaitSemaphoresKHR, queue, count, semaphores, payloads);
}
