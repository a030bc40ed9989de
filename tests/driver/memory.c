/* Buffers, images and SVM. They have bytes only so that they can be mapped. */
#include "driver.h"
#include <stdlib.h>

enum { PIXEL_SIZE = 4, GL_OBJECT_SIZE = 4096, MEM_DEVICE_ADDRESS = 0x5001 };

struct _cl_mem {
    struct object object;
    size_t size;
    char *bytes;
    cl_image_desc shape;
};

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    cl_mem buffer = object_new(sizeof *buffer, status);
    buffer->size = size;
    buffer->bytes = flags & CL_MEM_USE_HOST_PTR ? host : calloc(1, size);
    return buffer;
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties,
                                            cl_mem_flags flags, size_t size, void *host,
                                            cl_int *status)
{
    return create_buffer(context, flags, size, host, status);
}

static cl_mem create_from_gl(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *status)
{
    return create_buffer(context, flags, GL_OBJECT_SIZE, NULL, status);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *info, cl_int *status)
{
    const cl_buffer_region *region = info;
    char *bytes = parent->bytes + region->origin;
    return create_buffer(NULL, CL_MEM_USE_HOST_PTR, region->size, bytes, status);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *status)
{
    cl_mem image = object_new(sizeof *image, status);
    image->shape = *shape;
    return image;
}

static cl_int memory_info(cl_mem memory, cl_mem_info name, ANSWER_SPACE)
{
    cl_mem_object_type image_type = memory->shape.image_type;
    if (name == CL_MEM_TYPE)
        return ANSWER(cl_mem_object_type, image_type ? image_type : CL_MEM_OBJECT_BUFFER);
    /* In an address space of its own, as on a GPU. */
    if (name == MEM_DEVICE_ADDRESS)
        return ANSWER(cl_ulong, (cl_ulong)1 << 50 | (uintptr_t)memory->bytes);
    return name == CL_MEM_SIZE ? ANSWER(size_t, memory->size) : CL_INVALID_VALUE;
}

static cl_int image_info(cl_mem image, cl_image_info name, ANSWER_SPACE)
{
    switch (name) {
    case CL_IMAGE_ELEMENT_SIZE:
        return ANSWER(size_t, PIXEL_SIZE);
    case CL_IMAGE_WIDTH:
        return ANSWER(size_t, image->shape.image_width);
    case CL_IMAGE_HEIGHT:
        return ANSWER(size_t, image->shape.image_height);
    case CL_IMAGE_DEPTH:
        return ANSWER(size_t, image->shape.image_depth);
    case CL_IMAGE_ARRAY_SIZE:
        return ANSWER(size_t, image->shape.image_array_size);
    case CL_IMAGE_ROW_PITCH:
        return ANSWER(size_t, image->shape.image_row_pitch);
    case CL_IMAGE_NUM_MIP_LEVELS:
        return ANSWER(cl_uint, image->shape.num_mip_levels);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int keep_memory(cl_mem memory)
{
    return CL_SUCCESS;
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, WAITS_AND_EVENT, cl_int *status)
{
    cl_int outcome = submit_plain(queue, blocking, PASS_WAITS_AND_EVENT);
    if (status)
        *status = outcome;
    return outcome == CL_SUCCESS ? buffer->bytes + offset : NULL;
}

/* Two-dimensional images only. */
static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                       const size_t *origin, const size_t *extent, size_t *row_pitch,
                       size_t *slice_pitch, WAITS_AND_EVENT, cl_int *status)
{
    *row_pitch = image->shape.image_width * PIXEL_SIZE;
    if (!image->bytes)
        image->bytes = calloc(image->shape.image_height, *row_pitch);
    return map_buffer(queue, image, blocking, flags,
                      origin[1] * *row_pitch + origin[0] * PIXEL_SIZE, 0, PASS_WAITS_AND_EVENT,
                      status);
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *view, WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

static void *svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    return calloc(1, size);
}

static void svm_free(cl_context context, void *pointer)
{
    free(pointer);
}

void memory_fill_dispatch(cl_icd_dispatch *table)
{
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with_properties;
    table->clCreateFromGLBuffer = create_from_gl;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clCreateImage = create_image;
    table->clGetMemObjectInfo = memory_info;
    table->clGetImageInfo = image_info;
    table->clRetainMemObject = table->clReleaseMemObject = keep_memory;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueMapImage = map_image;
    table->clEnqueueUnmapMemObject = unmap;
    table->clSVMAlloc = svm_alloc;
    table->clSVMFree = svm_free;
}
