#include "calls/repeats.h"
#include "calls/signature.h"

static void enter_queue(struct call *call, cl_context context, cl_device_id device,
                        cl_command_queue_properties properties)
{
    call->record.create.queue = (struct trace_queue){word(device), properties};
    call_enter_create(call, TRACE_OBJECT_QUEUE, context);
}

cl_command_queue on_create_queue(cl_context context, cl_device_id device,
                                 cl_command_queue_properties properties, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_queue(&call, context, device, properties);
    cl_command_queue queue =
        NEXT(clCreateCommandQueue)(context, device, properties, call_errcode(&call, errcode));
    call_created(&call, queue);
    return queue;
}

cl_command_queue on_create_queue_with_properties(cl_context context, cl_device_id device,
                                                 const cl_queue_properties *properties,
                                                 cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_queue(&call, context, device, 0);
    cl_command_queue queue = NEXT(clCreateCommandQueueWithProperties)(context, device, properties,
                                                                      call_errcode(&call, errcode));
    if (call_created(&call, queue))
        for (; properties && properties[0]; properties += 2)
            if (properties[0] == CL_QUEUE_PROPERTIES)
                call.record.create.queue.properties = properties[1];
    return queue;
}

cl_int on_set_queue_property(cl_command_queue queue, cl_command_queue_properties properties,
                             cl_bool enable, cl_command_queue_properties *old)
{
    bool sets_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    CALL(sets_order ? TRACE_SET_QUEUE_ORDER : TRACE_OTHER);
    if (sets_order)
        call.record.set_queue_order = (struct trace_set_queue_order){word(queue), enable};
    else
        signature_describe(&call, (const uint64_t[]){word(queue), properties, enable, word(old)});
    call_enter(&call);
    return call_status(&call, NEXT(clSetCommandQueueProperty)(queue, properties, enable, old));
}

cl_int on_flush(cl_command_queue queue)
{
    CALL(TRACE_FLUSH);
    call.record.queue = word(queue);
    struct repeat repeat = repeats_look_up(word(queue), 0);
    if (!repeats_is_spent(&repeat))
        call_enter(&call);
    cl_int status = NEXT(clFlush)(queue);
    if (repeats_count(&repeat, status) && !call.is_entered)
        call_enter(&call);
    return call_status(&call, status);
}

cl_int on_finish(cl_command_queue queue)
{
    CALL(TRACE_FINISH);
    call.record.queue = word(queue);
    call_enter(&call);
    return call_status(&call, NEXT(clFinish)(queue));
}
