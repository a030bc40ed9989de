/* cl_khr_command_buffer, in all its revisions. */
#include "calls/shapes.h"
#include "calls/signature.h"
#include "calls/submit.h"

#include <string.h>

cl_command_buffer_khr on_create_command_buffer(cl_uint queue_count, const cl_command_queue *queues,
                                               const cl_command_buffer_properties_khr *properties,
                                               cl_int *errcode)
{
    CALL(TRACE_CREATE);
    call.record.create.queues = call_copy_words(&call, queues, queue_count);
    call_enter_create(&call, TRACE_OBJECT_COMMAND_BUFFER, NULL);
    cl_command_buffer_khr command_buffer = NEXT(clCreateCommandBufferKHR)(
        queue_count, queues, properties, call_errcode(&call, errcode));
    call_created(&call, command_buffer);
    return command_buffer;
}

/* The copy's record has the original as its one use. */
void *on_remap_command_buffer(void *original, cl_bool automatic, cl_uint queue_count,
                              const cl_command_queue *queues, cl_uint handle_count,
                              const void *handles, void *new_handles, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    call_use(&call, TRACE_OBJECT_COMMAND_BUFFER, word(original));
    call.record.create.queues = call_copy_words(&call, queues, queue_count);
    call_enter_create(&call, TRACE_OBJECT_COMMAND_BUFFER, NULL);
    void *copy =
        NEXT(on_remap_command_buffer)(original, automatic, queue_count, queues, handle_count,
                                      handles, new_handles, call_errcode(&call, errcode));
    call_created(&call, copy);
    return copy;
}

cl_int on_finalize_command_buffer(cl_command_buffer_khr command_buffer)
{
    CALL(TRACE_CHANGE_COMMAND_BUFFER);
    call.record.change_command_buffer.command_buffer = word(command_buffer);
    call_enter(&call);
    return call_status(&call, NEXT(clFinalizeCommandBufferKHR)(command_buffer));
}

/* It has had two parameters and four. Only the first is looked at. */
cl_int on_update_command_buffer(void *command_buffer, uint64_t second, uint64_t third,
                                uint64_t fourth)
{
    CALL(TRACE_CHANGE_COMMAND_BUFFER);
    call.record.change_command_buffer =
        (struct trace_change_command_buffer){word(command_buffer), true};
    call_enter(&call);
    return call_status(&call,
                       NEXT(on_update_command_buffer)(command_buffer, second, third, fourth));
}

cl_int on_run_command_buffer(cl_uint queue_count, cl_command_queue *queues,
                             cl_command_buffer_khr command_buffer, cl_uint wait_count,
                             const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_RUN_COMMAND_BUFFER, queues && queue_count ? queues[0] : NULL, wait_count, waits,
            event);
    call.record.enqueue.object = word(command_buffer);
    for (cl_uint i = 1; queues && i < queue_count && i <= CALL_MAX_USES; i++)
        call_use(&call, TRACE_OBJECT_QUEUE, word(queues[i]));
    return SUBMIT(clEnqueueCommandBufferKHR, queue_count, queues, command_buffer);
}

/* A clCommand function's own operands, which are those of its clEnqueue twin. */
union operand {
    size_t size;
    cl_mem memory;
    const void *pointer;
    const size_t *sizes;
};

static void describe_plain_command(struct call *call, const union operand *operands)
{
    struct trace_enqueue *enqueue = &call->record.enqueue;
    switch (call->entrance->function) {
    case FUNCTION_clCommandCopyBufferKHR:
        enqueue_add_buffer(call, READS, operands[0].memory, operands[2].size, operands[4].size);
        enqueue_add_buffer(call, WRITES, operands[1].memory, operands[3].size, operands[4].size);
        break;
    case FUNCTION_clCommandFillBufferKHR:
        enqueue_add_buffer(call, WRITES, operands[0].memory, operands[3].size, operands[4].size);
        break;
    case FUNCTION_clCommandSVMMemcpyKHR:
        enqueue_add_pointer(call, READS, operands[1].pointer, operands[2].size);
        enqueue_add_pointer(call, WRITES, operands[0].pointer, operands[2].size);
        break;
    case FUNCTION_clCommandSVMMemFillKHR:
        enqueue_add_pointer(call, WRITES, operands[0].pointer, operands[3].size);
        break;
    case FUNCTION_clCommandNDRangeKernelKHR:
        enqueue->command = TRACE_LAUNCH;
        enqueue->object = word(operands[0].pointer);
        break;
    default:
        enqueue->command = TRACE_BARRIER;
        break;
    }
}

/* Gives false for a command that has no shape. */
static bool find_shape(struct shape *shape, enum function function, const union operand *operands)
{
    struct side *from = &shape->sides[0], *to = &shape->sides[1];
    switch (function) {
    case FUNCTION_clCommandCopyBufferRectKHR:
        *from = side_in_buffer(READS, operands[0].memory, operands[2].sizes, operands[5].size,
                               operands[6].size);
        *to = side_in_buffer(WRITES, operands[1].memory, operands[3].sizes, operands[7].size,
                             operands[8].size);
        shape->extent = operands[4].sizes;
        return true;
    case FUNCTION_clCommandCopyBufferToImageKHR:
        *from = side_of_pixels(READS, operands[0].memory, operands[2].size);
        *to = side_in_image(WRITES, operands[1].memory, operands[3].sizes);
        shape->extent = operands[4].sizes;
        return true;
    case FUNCTION_clCommandCopyImageKHR:
        *from = side_in_image(READS, operands[0].memory, operands[2].sizes);
        *to = side_in_image(WRITES, operands[1].memory, operands[3].sizes);
        shape->extent = operands[4].sizes;
        return true;
    case FUNCTION_clCommandCopyImageToBufferKHR:
        *from = side_in_image(READS, operands[0].memory, operands[2].sizes);
        *to = side_of_pixels(WRITES, operands[1].memory, operands[4].size);
        shape->extent = operands[3].sizes;
        return true;
    case FUNCTION_clCommandFillImageKHR:
        *from = side_in_image(WRITES, operands[0].memory, operands[2].sizes);
        shape->extent = operands[3].sizes;
        return true;
    default:
        return false;
    }
}

static struct trace_words copy_sync_points(struct call *call, const cl_uint *points, size_t count)
{
    bool is_sound = points && count <= FORMAT_MAX_ITEMS;
    uint64_t *words = is_sound ? call_allocate(call, count * sizeof *words) : NULL;
    for (size_t i = 0; words && i < count; i++)
        words[i] = (uint64_t)points[i] + 1;
    return (struct trace_words){words, words ? count : 0};
}

/* After success, which vouches for the pointer. */
static void describe_pattern(struct call *call, const union operand *operands)
{
    enum { LARGEST_PATTERN = 128 };
    enum function function = call->entrance->function;
    bool fills =
        function == FUNCTION_clCommandFillBufferKHR || function == FUNCTION_clCommandSVMMemFillKHR;
    if (fills && capture_is_on && operands[1].pointer && operands[2].size <= LARGEST_PATTERN)
        call->record.enqueue.pattern = (struct trace_bytes){operands[1].pointer, operands[2].size};
}

/* The parameters are the command buffer, a queue, perhaps properties, the operands, a count and a
 * list of sync points to wait for, the new sync point, and a handle for later updates. */
cl_int on_command(uint64_t command_buffer, ...)
{
    CALL(TRACE_ENQUEUE);
    char signature[MAX_ARGUMENTS + 1];
    char *own = stpcpy(signature, call.entrance->takes_properties ? "BQw" : "BQ");
    char *common = stpcpy(own, call.entrance->signature);
    stpcpy(common, "iwww");
    va_list rest;
    va_start(rest, command_buffer);
    struct arguments arguments = signature_arguments(signature, command_buffer, rest);
    va_end(rest);
    const uint64_t *tail = &arguments.words[common - signature];
    union operand operands[MAX_ARGUMENTS] = {0};
    memcpy(operands, &arguments.words[own - signature], (size_t)(common - own) * sizeof *operands);

    struct trace_enqueue *enqueue = &call.record.enqueue;
    enqueue_describe(&call, TRACE_TRANSFER, (cl_command_queue)arguments.words[1], 0, NULL, NULL);
    enqueue->command_buffer = command_buffer;
    enqueue->waits = copy_sync_points(&call, (const cl_uint *)tail[1], tail[0]);
    struct shape shape = {0};
    bool has_shape = find_shape(&shape, call.entrance->function, operands);
    if (has_shape)
        shape_describe_before(&call, &shape);
    else
        describe_plain_command(&call, operands);
    call_enter(&call);

    cl_int status = call_status(&call, (cl_int)signature_forward(&call, &arguments));
    if (status != CL_SUCCESS)
        return status;
    call.ending = FORMAT_RETURN_RESULTS;
    if (has_shape)
        shape_describe_after(&call, &shape);
    describe_pattern(&call, operands);
    const cl_uint *sync_point = (const cl_uint *)tail[2];
    enqueue->event = sync_point ? (uint64_t)*sync_point + 1 : 0;
    if (enqueue->command == TRACE_LAUNCH)
        call.record.enqueue.geometry = launch_geometry(&(struct launch_sizes){
            (cl_uint)operands[1].size, operands[2].sizes, operands[3].sizes, operands[4].sizes});
    return status;
}
