/* Commands on buffers, and on memory objects as a whole. */
#include "calls/shapes.h"

cl_int on_read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                      size_t size, void *pointer, cl_uint wait_count, const cl_event *waits,
                      cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits);
    call.record.enqueue.blocking = blocking;
    enqueue_add_buffer(&call, READS, buffer, offset, size);
    enqueue_add_pointer(&call, WRITES, pointer, size);
    call_enter(&call);
    return enqueue_done(&call, event,
                        NEXT(clEnqueueReadBuffer)(queue, buffer, blocking, offset, size, pointer,
                                                  wait_count, waits, event));
}

cl_int on_write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                       size_t size, const void *pointer, cl_uint wait_count, const cl_event *waits,
                       cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits);
    call.record.enqueue.blocking = blocking;
    enqueue_add_pointer(&call, READS, pointer, size);
    enqueue_add_buffer(&call, WRITES, buffer, offset, size);
    call_enter(&call);
    return enqueue_done(&call, event,
                        NEXT(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, size, pointer,
                                                   wait_count, waits, event));
}

cl_int on_copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                      size_t to_offset, size_t size, cl_uint wait_count, const cl_event *waits,
                      cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits);
    enqueue_add_buffer(&call, READS, from, from_offset, size);
    enqueue_add_buffer(&call, WRITES, to, to_offset, size);
    call_enter(&call);
    return enqueue_done(&call, event,
                        NEXT(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, size,
                                                  wait_count, waits, event));
}

cl_int on_fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                      size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                      const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits);
    enqueue_add_buffer(&call, WRITES, buffer, offset, size);
    call_enter(&call);
    return enqueue_done(&call, event,
                        NEXT(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset,
                                                  size, wait_count, waits, event));
}

cl_int on_read_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                    const size_t *host_origin, const size_t *extent, size_t row_pitch,
                    size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                    void *pointer, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits);
    call.record.enqueue.blocking = blocking;
    struct shape shape = {
        .extent = extent,
        .sides = {side_in_buffer(READS, buffer, origin, row_pitch, slice_pitch),
                  side_in_host(WRITES, pointer, host_origin, host_row_pitch, host_slice_pitch)}};
    shape_enter(&call, &shape);
    cl_int status = NEXT(clEnqueueReadBufferRect)(
        queue, buffer, blocking, origin, host_origin, extent, row_pitch, slice_pitch,
        host_row_pitch, host_slice_pitch, pointer, wait_count, waits, event);
    return shape_done(&call, &shape, event, status);
}

cl_int on_write_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                     const size_t *host_origin, const size_t *extent, size_t row_pitch,
                     size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                     const void *pointer, cl_uint wait_count, const cl_event *waits,
                     cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits);
    call.record.enqueue.blocking = blocking;
    struct shape shape = {
        .extent = extent,
        .sides = {side_in_host(READS, pointer, host_origin, host_row_pitch, host_slice_pitch),
                  side_in_buffer(WRITES, buffer, origin, row_pitch, slice_pitch)}};
    shape_enter(&call, &shape);
    cl_int status = NEXT(clEnqueueWriteBufferRect)(
        queue, buffer, blocking, origin, host_origin, extent, row_pitch, slice_pitch,
        host_row_pitch, host_slice_pitch, pointer, wait_count, waits, event);
    return shape_done(&call, &shape, event, status);
}

cl_int on_copy_rect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                    const size_t *to_origin, const size_t *extent, size_t from_row_pitch,
                    size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
                    cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits);
    struct shape shape = {
        .extent = extent,
        .sides = {side_in_buffer(READS, from, from_origin, from_row_pitch, from_slice_pitch),
                  side_in_buffer(WRITES, to, to_origin, to_row_pitch, to_slice_pitch)}};
    shape_enter(&call, &shape);
    cl_int status = NEXT(clEnqueueCopyBufferRect)(queue, from, to, from_origin, to_origin, extent,
                                                  from_row_pitch, from_slice_pitch, to_row_pitch,
                                                  to_slice_pitch, wait_count, waits, event);
    return shape_done(&call, &shape, event, status);
}

void *on_map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                    size_t offset, size_t size, cl_uint wait_count, const cl_event *waits,
                    cl_event *event, cl_int *errcode)
{
    ENQUEUE(TRACE_MAP, queue, wait_count, waits);
    call.record.enqueue.blocking = blocking;
    enqueue_add_buffer(&call, access_of_map(flags), buffer, offset, size);
    call_enter(&call);
    void *pointer =
        NEXT(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size, wait_count, waits,
                                 event, call_errcode(&call, errcode));
    return enqueue_mapped(&call, event, pointer, size);
}

cl_int on_unmap(cl_command_queue queue, cl_mem memory, void *pointer, cl_uint wait_count,
                const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_UNMAP, queue, wait_count, waits);
    call.record.enqueue.object = word(memory);
    call.record.enqueue.mapped_pointer = word(pointer);
    call_enter(&call);
    return enqueue_done(
        &call, event,
        NEXT(clEnqueueUnmapMemObject)(queue, memory, pointer, wait_count, waits, event));
}

cl_int on_migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits,
                  cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits);
    enqueue_set_objects(&call, access_of_migration(flags), objects, count);
    call_enter(&call);
    return enqueue_done(
        &call, event,
        NEXT(clEnqueueMigrateMemObjects)(queue, count, objects, flags, wait_count, waits, event));
}

/* An acquire from another API, or a release to it. */
cl_int on_hand_over(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                    cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits);
    enqueue_set_objects(&call, WRITES, objects, count);
    call_enter(&call);
    return enqueue_done(
        &call, event,
        NEXT(clEnqueueAcquireGLObjects)(queue, count, objects, wait_count, waits, event));
}
