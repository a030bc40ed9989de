#include "capture/acceptance.h"

#include "objects/driver.h"
#include "objects/kernels.h"

#define ASK_ABOUT_GROUPS(kernel, device, parameter, place)                                        \
    (DRIVER(clGetKernelWorkGroupInfo)(kernel, device, parameter, sizeof *(place), place, NULL) == \
     CL_SUCCESS)

/* Devices have three, though the specification allows more. */
enum { MOST_DIMENSIONS = 8 };

static bool has_all_arguments(uint64_t handle)
{
    struct live_kernel *kernel = kernels_find(handle);
    cl_uint count, set_count = 0;
    if (!kernel || !DRIVER_TELLS(clGetKernelInfo, (cl_kernel)handle, CL_KERNEL_NUM_ARGS, &count))
        return false;
    spin_lock(&kernel->lock);
    for (uint32_t i = 0; i < count && i < kernel->argument_capacity; i++)
        set_count += kernel->arguments[i].value.layout != 0;
    spin_unlock(&kernel->lock);
    return set_count == count;
}

static bool fits_groups(cl_kernel kernel, cl_device_id device, const struct trace_geometry *sizes)
{
    size_t most_items, required[3], longest[MOST_DIMENSIONS];
    if (!ASK_ABOUT_GROUPS(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, &most_items) ||
        !ASK_ABOUT_GROUPS(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, &required) ||
        !DRIVER_TELLS(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES, &longest))
        return false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        bool is_used = axis < sizes->dimensions;
        uint64_t global = is_used ? sizes->global[axis] : 1;
        uint64_t local = is_used ? sizes->local[axis] : 1;
        if (!global || global + sizes->offset[axis] < global ||
            (required[0] && local != required[axis]))
            return false;
        if (!sizes->local[0])
            continue;
        if (!local || local > longest[axis] || local > most_items || global % local)
            return false;
        most_items /= local;
    }
    return true;
}

static bool fits_local_memory(cl_kernel kernel, cl_device_id device)
{
    cl_ulong needed, available;
    return ASK_ABOUT_GROUPS(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, &needed) &&
           DRIVER_TELLS(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE, &available) &&
           needed <= available;
}

bool acceptance_is_likely(const struct trace_enqueue *launch)
{
    cl_command_queue queue = (cl_command_queue)launch->queue;
    cl_kernel kernel = (cl_kernel)launch->object;
    cl_device_id device;
    cl_context context, kernel_context;
    return DRIVER_TELLS(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, &device) &&
           DRIVER_TELLS(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, &context) &&
           DRIVER_TELLS(clGetKernelInfo, kernel, CL_KERNEL_CONTEXT, &kernel_context) &&
           kernel_context == context && has_all_arguments(launch->object) &&
           fits_groups(kernel, device, &launch->geometry) && fits_local_memory(kernel, device);
}
