/* Commands on images. */
#include "calls/shapes.h"
#include "calls/submit.h"

cl_int on_read_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                     const size_t *extent, size_t row_pitch, size_t slice_pitch, void *pointer,
                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    struct shape shape = {.extent = extent,
                          .sides = {side_in_image(READS, image, origin),
                                    side_in_host(WRITES, pointer, NULL, row_pitch, slice_pitch)}};
    call.shape = &shape;
    return SUBMIT(clEnqueueReadImage, queue, image, blocking, origin, extent, row_pitch,
                  slice_pitch, pointer);
}

cl_int on_write_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                      const size_t *extent, size_t row_pitch, size_t slice_pitch,
                      const void *pointer, cl_uint wait_count, const cl_event *waits,
                      cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    struct shape shape = {.extent = extent,
                          .sides = {side_in_host(READS, pointer, NULL, row_pitch, slice_pitch),
                                    side_in_image(WRITES, image, origin)}};
    call.shape = &shape;
    return SUBMIT(clEnqueueWriteImage, queue, image, blocking, origin, extent, row_pitch,
                  slice_pitch, pointer);
}

cl_int on_copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                     const size_t *to_origin, const size_t *extent, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    struct shape shape = {
        .extent = extent,
        .sides = {side_in_image(READS, from, from_origin), side_in_image(WRITES, to, to_origin)}};
    call.shape = &shape;
    return SUBMIT(clEnqueueCopyImage, queue, from, to, from_origin, to_origin, extent);
}

cl_int on_fill_image(cl_command_queue queue, cl_mem image, const void *colour, const size_t *origin,
                     const size_t *extent, cl_uint wait_count, const cl_event *waits,
                     cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    struct shape shape = {.extent = extent, .sides = {side_in_image(WRITES, image, origin)}};
    call.shape = &shape;
    return SUBMIT(clEnqueueFillImage, queue, image, colour, origin, extent);
}

cl_int on_copy_image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                               const size_t *origin, const size_t *extent, size_t offset,
                               cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    struct shape shape = {
        .extent = extent,
        .sides = {side_in_image(READS, image, origin), side_of_pixels(WRITES, buffer, offset)}};
    call.shape = &shape;
    return SUBMIT(clEnqueueCopyImageToBuffer, queue, image, buffer, origin, extent, offset);
}

cl_int on_copy_buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                               const size_t *origin, const size_t *extent, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    struct shape shape = {
        .extent = extent,
        .sides = {side_of_pixels(READS, buffer, offset), side_in_image(WRITES, image, origin)}};
    call.shape = &shape;
    return SUBMIT(clEnqueueCopyBufferToImage, queue, buffer, image, offset, origin, extent);
}

void *on_map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                   const size_t *origin, const size_t *extent, size_t *row_pitch,
                   size_t *slice_pitch, cl_uint wait_count, const cl_event *waits, cl_event *event,
                   cl_int *errcode)
{
    ENQUEUE(TRACE_MAP, queue, wait_count, waits, event);
    call.record.enqueue.blocking = blocking;
    struct shape shape = {.extent = extent,
                          .sides = {side_in_image(access_of_map(flags), image, origin)}};
    call.shape = &shape;
    call_errcode(&call, errcode);
    void *pointer = SUBMIT_MAP(clEnqueueMapImage, queue, image, blocking, flags, origin, extent,
                               row_pitch, slice_pitch);
    if (call.record.status == CL_SUCCESS) {
        uint64_t *pitches = call.record.enqueue.mapped_pitches;
        pitches[0] = row_pitch ? *row_pitch : 0;
        pitches[1] = slice_pitch ? *slice_pitch : 0;
        call.record.enqueue.mapped_size = shape_span(&shape, pitches[0], pitches[1]);
    }
    return pointer;
}

/* Some of the levels or layers cannot be told as a region, so such a call only uses its images. */
cl_int on_generate_mipmap(cl_command_queue queue, cl_mem from, cl_mem to,
                          cl_mipmap_filter_mode_img filter, const size_t *layers,
                          const size_t *levels, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    ENQUEUE(TRACE_TRANSFER, queue, wait_count, waits, event);
    call_use(&call, TRACE_OBJECT_MEMORY, word(from));
    call_use(&call, TRACE_OBJECT_MEMORY, word(to));
    struct trace_region *regions =
        layers || levels ? NULL : enqueue_set_objects(&call, WRITES, (cl_mem[]){to, from}, 2);
    if (regions)
        regions[1].writes = false;
    return SUBMIT(clEnqueueGenerateMipmapIMG, queue, from, to, filter, layers, levels);
}
