/* Commands on buffers, and on memory objects as a whole. */
#include "calls/shapes.h"
#include "calls/submit.h"

cl_int on_read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                      size_t size, void *pointer, cl_uint wait_count, const cl_event *waits,
                      cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    enqueue_add_buffer(&call, READS, buffer, offset, size);
    enqueue_add_pointer(&call, WRITES, pointer, size);
    return SUBMIT(clEnqueueReadBuffer, queue, buffer, blocking, offset, size, pointer);
}

cl_int on_write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                       size_t size, const void *pointer, cl_uint wait_count, const cl_event *waits,
                       cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    enqueue_add_pointer(&call, READS, pointer, size);
    enqueue_add_buffer(&call, WRITES, buffer, offset, size);
    return SUBMIT(clEnqueueWriteBuffer, queue, buffer, blocking, offset, size, pointer);
}

cl_int on_copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                      size_t to_offset, size_t size, cl_uint wait_count, const cl_event *waits,
                      cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    enqueue_add_buffer(&call, READS, from, from_offset, size);
    enqueue_add_buffer(&call, WRITES, to, to_offset, size);
    return SUBMIT(clEnqueueCopyBuffer, queue, from, to, from_offset, to_offset, size);
}

cl_int on_fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                      size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                      const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    enqueue_add_buffer(&call, WRITES, buffer, offset, size);
    return SUBMIT(clEnqueueFillBuffer, queue, buffer, pattern, pattern_size, offset, size);
}

cl_int on_read_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                    const size_t *host_origin, const size_t *extent, size_t row_pitch,
                    size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                    void *pointer, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    struct shape shape = {
        .extent = extent,
        .sides = {side_in_buffer(READS, buffer, origin, row_pitch, slice_pitch),
                  side_in_host(WRITES, pointer, host_origin, host_row_pitch, host_slice_pitch)}};
    call.shape = &shape;
    return SUBMIT(clEnqueueReadBufferRect, queue, buffer, blocking, origin, host_origin, extent,
                  row_pitch, slice_pitch, host_row_pitch, host_slice_pitch, pointer);
}

cl_int on_write_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *origin,
                     const size_t *host_origin, const size_t *extent, size_t row_pitch,
                     size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                     const void *pointer, cl_uint wait_count, const cl_event *waits,
                     cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    struct shape shape = {
        .extent = extent,
        .sides = {side_in_host(READS, pointer, host_origin, host_row_pitch, host_slice_pitch),
                  side_in_buffer(WRITES, buffer, origin, row_pitch, slice_pitch)}};
    call.shape = &shape;
    return SUBMIT(clEnqueueWriteBufferRect, queue, buffer, blocking, origin, host_origin, extent,
                  row_pitch, slice_pitch, host_row_pitch, host_slice_pitch, pointer);
}

cl_int on_copy_rect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                    const size_t *to_origin, const size_t *extent, size_t from_row_pitch,
                    size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
                    cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    struct shape shape = {
        .extent = extent,
        .sides = {side_in_buffer(READS, from, from_origin, from_row_pitch, from_slice_pitch),
                  side_in_buffer(WRITES, to, to_origin, to_row_pitch, to_slice_pitch)}};
    call.shape = &shape;
    return SUBMIT(clEnqueueCopyBufferRect, queue, from, to, from_origin, to_origin, extent,
                  from_row_pitch, from_slice_pitch, to_row_pitch, to_slice_pitch);
}

void *on_map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                    size_t offset, size_t size, cl_uint wait_count, const cl_event *waits,
                    cl_event *event, cl_int *errcode)
{
    ENQUEUE(TRACE_MAP, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    enqueue_add_buffer(&call, access_of_map(flags), buffer, offset, size);
    call_errcode(&call, errcode);
    void *pointer = SUBMIT_MAP(clEnqueueMapBuffer, queue, buffer, blocking, flags, offset, size);
    if (call.record.status == CL_SUCCESS)
        call.record.enqueue.mapped_size = size;
    return pointer;
}

cl_int on_unmap(cl_command_queue queue, cl_mem memory, void *pointer, cl_uint wait_count,
                const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_UNMAP, queue, wait_count, waits, event);
    call.record.enqueue.object = word(memory);
    call.record.enqueue.mapped_pointer = word(pointer);
    return SUBMIT(clEnqueueUnmapMemObject, queue, memory, pointer);
}

cl_int on_migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits,
                  cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    enqueue_set_objects(&call, access_of_migration(flags), objects, count);
    return SUBMIT(clEnqueueMigrateMemObjects, queue, count, objects, flags);
}

/* An acquire from another API, or a release to it. */
cl_int on_hand_over(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                    cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    enqueue_set_objects(&call, WRITES, objects, count);
    return SUBMIT(clEnqueueAcquireGLObjects, queue, count, objects);
}

cl_int on_read_host_pipe(cl_command_queue queue, cl_program program, const char *pipe,
                         cl_bool blocking, void *pointer, size_t size, cl_uint wait_count,
                         const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    enqueue_add_pointer(&call, WRITES, pointer, size);
    return SUBMIT(on_read_host_pipe, queue, program, pipe, blocking, pointer, size);
}

cl_int on_write_host_pipe(cl_command_queue queue, cl_program program, const char *pipe,
                          cl_bool blocking, void *pointer, size_t size, cl_uint wait_count,
                          const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    enqueue_add_pointer(&call, READS, pointer, size);
    return SUBMIT(on_write_host_pipe, queue, program, pipe, blocking, pointer, size);
}
