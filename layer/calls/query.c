#include "calls/query.h"

#include <errno.h>
#include <string.h>

static bool ask(info_getter *getter, uint64_t object, cl_uint parameter, size_t capacity,
                void *value, size_t *size)
{
    int saved_errno = errno;
    bool answered =
        getter && object && getter((void *)object, parameter, capacity, value, size) == CL_SUCCESS;
    errno = saved_errno;
    return answered;
}

uint64_t query_number(info_getter *getter, uint64_t object, cl_uint parameter, size_t size)
{
    uint64_t value = 0;
    return ask(getter, object, parameter, size, &value, NULL) ? value : 0;
}

struct trace_bytes query_bytes(struct call *call, info_getter *getter, uint64_t object,
                               cl_uint parameter)
{
    size_t size = 0;
    bool exists = ask(getter, object, parameter, 0, NULL, &size) && size;
    void *value = exists && size <= FORMAT_MAX_ITEMS ? call_allocate(call, size) : NULL;
    if (!value || !ask(getter, object, parameter, size, value, NULL))
        return (struct trace_bytes){"", 0};
    return (struct trace_bytes){value, size};
}

struct trace_bytes query_text(struct call *call, info_getter *getter, uint64_t object,
                              cl_uint parameter)
{
    struct trace_bytes bytes = query_bytes(call, getter, object, parameter);
    return (struct trace_bytes){bytes.data, strnlen(bytes.data, bytes.size)};
}

struct trace_words query_words(struct call *call, info_getter *getter, uint64_t object,
                               cl_uint parameter)
{
    struct trace_bytes bytes = query_bytes(call, getter, object, parameter);
    return (struct trace_words){bytes.size ? bytes.data : NULL, bytes.size / sizeof(uint64_t)};
}

struct trace_words query_platform_devices(struct call *call, cl_platform_id platform)
{
    int saved_errno = errno;
    __typeof__(clGetDeviceIDs) *list = DRIVER(clGetDeviceIDs);
    cl_uint count = 0;
    void *devices = list && list(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count) == CL_SUCCESS
                        ? call_allocate(call, count * sizeof(cl_device_id))
                        : NULL;
    if (!devices || list(platform, CL_DEVICE_TYPE_ALL, count, devices, NULL) != CL_SUCCESS)
        count = 0;
    errno = saved_errno;
    return (struct trace_words){devices, count};
}

static uint64_t image_size(uint64_t image, cl_image_info parameter)
{
    return query_number(GETTER(clGetImageInfo), image, parameter, sizeof(size_t));
}

static uint32_t memory_type(uint64_t memory)
{
    return (uint32_t)query_number(GETTER(clGetMemObjectInfo), memory, CL_MEM_TYPE,
                                  sizeof(cl_mem_object_type));
}

/* Drivers differ on the sizes that do not apply to the type, so those are not asked for. */
void query_image(struct trace_memory *image, uint64_t handle)
{
    uint32_t type = image->image_type = memory_type(handle);
    if (type < CL_MEM_OBJECT_IMAGE2D || type > CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return;
    bool is_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    image->pixel_size = (uint32_t)image_size(handle, CL_IMAGE_ELEMENT_SIZE);
    image->width = image_size(handle, CL_IMAGE_WIDTH);
    image->height = type < CL_MEM_OBJECT_IMAGE1D ? image_size(handle, CL_IMAGE_HEIGHT) : 0;
    image->depth = type == CL_MEM_OBJECT_IMAGE3D ? image_size(handle, CL_IMAGE_DEPTH) : 0;
    image->layers = is_array ? image_size(handle, CL_IMAGE_ARRAY_SIZE) : 0;
    image->mip_levels = (uint32_t)query_number(GETTER(clGetImageInfo), handle,
                                               CL_IMAGE_NUM_MIP_LEVELS, sizeof(cl_uint));
}

void query_memory(struct trace_memory *memory, uint64_t handle)
{
    uint32_t type = memory_type(handle);
    if (type && type != CL_MEM_OBJECT_BUFFER && type != CL_MEM_OBJECT_PIPE) {
        memory->kind = TRACE_IMAGE;
        query_image(memory, handle);
        return;
    }
    memory->kind = type == CL_MEM_OBJECT_PIPE ? TRACE_PIPE : TRACE_BUFFER;
    memory->size = query_number(GETTER(clGetMemObjectInfo), handle, CL_MEM_SIZE, sizeof(size_t));
}
