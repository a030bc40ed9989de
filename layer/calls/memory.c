/* The creation of buffers and images. */
#include "calls/query.h"
#include "calls/shapes.h"

static void enter_memory(struct call *call, cl_context context, enum trace_memory_kind kind,
                         cl_mem_flags flags, size_t size, void *host_pointer)
{
    struct trace_memory *memory = &call->record.create.memory;
    memory->kind = kind;
    memory->flags = flags;
    memory->size = size;
    memory->host_pointer = flags & CL_MEM_USE_HOST_PTR ? word(host_pointer) : 0;
    memory->copied_pointer = flags & CL_MEM_COPY_HOST_PTR ? word(host_pointer) : 0;
    call_enter_create(call, TRACE_OBJECT_MEMORY, context);
}

cl_mem on_create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer,
                        cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_memory(&call, context, TRACE_BUFFER, flags, size, host_pointer);
    cl_mem buffer =
        NEXT(clCreateBuffer)(context, flags, size, host_pointer, call_errcode(&call, errcode));
    call_created(&call, buffer);
    return buffer;
}

cl_mem on_create_buffer_with_properties(cl_context context, const cl_mem_properties *properties,
                                        cl_mem_flags flags, size_t size, void *host_pointer,
                                        cl_int *errcode)
{
    CALL(TRACE_CREATE);
    call.record.create.memory.has_properties = properties && *properties;
    enter_memory(&call, context, TRACE_BUFFER, flags, size, host_pointer);
    cl_mem buffer = NEXT(clCreateBufferWithProperties)(context, properties, flags, size,
                                                       host_pointer, call_errcode(&call, errcode));
    call_created(&call, buffer);
    return buffer;
}

cl_mem on_create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                            const void *info, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    struct trace_memory *memory = &call.record.create.memory;
    memory->parent = word(parent);
    enter_memory(&call, NULL, TRACE_SUB_BUFFER, flags, 0, NULL);
    cl_mem buffer =
        NEXT(clCreateSubBuffer)(parent, flags, type, info, call_errcode(&call, errcode));
    if (call_created(&call, buffer) && type == CL_BUFFER_CREATE_TYPE_REGION && info) {
        const cl_buffer_region *region = info;
        memory->origin = region->origin;
        memory->size = region->size;
    }
    return buffer;
}

static cl_mem image_created(struct call *call, cl_mem image, const cl_image_desc *description)
{
    if (!call_created(call, image) || !record_is_on())
        return image;
    struct trace_memory *memory = &call->record.create.memory;
    query_image(memory, word(image));
    shape_note_image(word(image), memory);
    memory->parent = description ? word(description->buffer) : 0;
    if (description && (memory->parent || memory->host_pointer || memory->copied_pointer)) {
        memory->row_pitch = description->image_row_pitch;
        memory->slice_pitch = description->image_slice_pitch;
    }
    return image;
}

cl_mem on_create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       const cl_image_desc *description, void *host_pointer, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_memory(&call, context, TRACE_IMAGE, flags, 0, host_pointer);
    cl_mem image = NEXT(clCreateImage)(context, flags, format, description, host_pointer,
                                       call_errcode(&call, errcode));
    return image_created(&call, image, description);
}

cl_mem on_create_image_with_properties(cl_context context, const cl_mem_properties *properties,
                                       cl_mem_flags flags, const cl_image_format *format,
                                       const cl_image_desc *description, void *host_pointer,
                                       cl_int *errcode)
{
    CALL(TRACE_CREATE);
    call.record.create.memory.has_properties = properties && *properties;
    enter_memory(&call, context, TRACE_IMAGE, flags, 0, host_pointer);
    cl_mem image =
        NEXT(clCreateImageWithProperties)(context, properties, flags, format, description,
                                          host_pointer, call_errcode(&call, errcode));
    return image_created(&call, image, description);
}

cl_mem on_create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                          size_t width, size_t height, size_t row_pitch, void *host_pointer,
                          cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_memory(&call, context, TRACE_IMAGE, flags, 0, host_pointer);
    cl_mem image = NEXT(clCreateImage2D)(context, flags, format, width, height, row_pitch,
                                         host_pointer, call_errcode(&call, errcode));
    return image_created(&call, image, &(cl_image_desc){.image_row_pitch = row_pitch});
}

cl_mem on_create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                          size_t width, size_t height, size_t depth, size_t row_pitch,
                          size_t slice_pitch, void *host_pointer, cl_int *errcode)
{
    CALL(TRACE_CREATE);
    enter_memory(&call, context, TRACE_IMAGE, flags, 0, host_pointer);
    cl_mem image = NEXT(clCreateImage3D)(context, flags, format, width, height, depth, row_pitch,
                                         slice_pitch, host_pointer, call_errcode(&call, errcode));
    cl_image_desc pitches = {.image_row_pitch = row_pitch, .image_slice_pitch = slice_pitch};
    return image_created(&call, image, &pitches);
}
