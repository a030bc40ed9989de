/* cl_khr_command_buffer. Revision 0.9.5 gave every recording call a list of properties. */
#include "driver.h"
#include <stdlib.h>

#define SYNC_POINTS \
    cl_uint wait_count, const cl_sync_point_khr *waits, cl_sync_point_khr *point, void *handle
#define PASS_SYNC_POINTS wait_count, waits, point, handle
#define RECORDING cl_command_buffer_khr batch, cl_command_queue queue

struct _cl_command_buffer_khr {
    struct object object;
    cl_command_queue queue;
    cl_sync_point_khr points;
};

cl_version command_buffer_revision(void)
{
    const char *text = getenv("STAND_IN_COMMAND_BUFFER");
    if (!text)
        return CL_MAKE_VERSION(1, 0, 0);
    char *end;
    unsigned long major = strtoul(text, &end, 10), minor = strtoul(end + 1, &end, 10);
    return (cl_version)CL_MAKE_VERSION(major, minor, strtoul(end + 1, NULL, 10));
}

static cl_command_buffer_khr create(cl_uint count, const cl_command_queue *queues,
                                    const cl_properties *properties, cl_int *status)
{
    cl_command_buffer_khr batch = object_new(sizeof *batch, status);
    batch->queue = queues[0];
    return batch;
}

static cl_command_buffer_khr remap(cl_command_buffer_khr batch, cl_bool automatic, cl_uint count,
                                   const cl_command_queue *queues, cl_uint handle_count,
                                   const void *handles, void *new_handles, cl_int *status)
{
    return create(count, queues, NULL, status);
}

static cl_int keep(cl_command_buffer_khr batch)
{
    return CL_SUCCESS;
}

static cl_int run(cl_uint count, cl_command_queue *queues, cl_command_buffer_khr batch,
                  WAITS_AND_EVENT)
{
    return submit_plain(count ? queues[0] : batch->queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

/* Checks the last parameters, which a wrapper with the wrong signature would shift or drop. Sync
 * points start at 0, which a wrapper must not take for none. */
static cl_int record(RECORDING, SYNC_POINTS)
{
    if (handle || (wait_count == 0) != (waits == NULL))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < wait_count; i++)
        if (waits[i] >= batch->points)
            return CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;
    if (point)
        *point = batch->points;
    batch->points++;
    return CL_SUCCESS;
}

static cl_int barrier(RECORDING, const cl_properties *properties, SYNC_POINTS)
{
    return record(batch, queue, PASS_SYNC_POINTS);
}

static cl_int old_fill(RECORDING, cl_mem buffer, const void *pattern, size_t pattern_size,
                       size_t offset, size_t size, SYNC_POINTS)
{
    return record(batch, queue, PASS_SYNC_POINTS);
}

static cl_int fill(RECORDING, const cl_properties *properties, cl_mem buffer, const void *pattern,
                   size_t pattern_size, size_t offset, size_t size, SYNC_POINTS)
{
    return record(batch, queue, PASS_SYNC_POINTS);
}

static cl_int old_copy(RECORDING, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                       size_t size, SYNC_POINTS)
{
    return record(batch, queue, PASS_SYNC_POINTS);
}

static cl_int copy(RECORDING, const cl_properties *properties, cl_mem from, cl_mem to,
                   size_t from_offset, size_t to_offset, size_t size, SYNC_POINTS)
{
    return record(batch, queue, PASS_SYNC_POINTS);
}

static cl_int launch(RECORDING, const cl_properties *properties, cl_kernel kernel,
                     cl_uint dimensions, const size_t *offset, const size_t *global,
                     const size_t *local, SYNC_POINTS)
{
    return record(batch, queue, PASS_SYNC_POINTS);
}

void *command_buffer_function(const char *name)
{
    static const struct extension_function old[] = {
        LISTED(clCommandBarrierWithWaitListKHR, record),
        LISTED(clCommandFillBufferKHR, old_fill),
        LISTED(clCommandCopyBufferKHR, old_copy),
        {0},
    };
    static const struct extension_function current[] = {
        LISTED(clCreateCommandBufferKHR, create),  LISTED(clFinalizeCommandBufferKHR, keep),
        LISTED(clRetainCommandBufferKHR, keep),    LISTED(clReleaseCommandBufferKHR, keep),
        LISTED(clEnqueueCommandBufferKHR, run),    LISTED(clCommandBarrierWithWaitListKHR, barrier),
        LISTED(clCommandFillBufferKHR, fill),      LISTED(clCommandCopyBufferKHR, copy),
        LISTED(clCommandNDRangeKernelKHR, launch), LISTED(clCommandNothingSTANDIN, record),
        LISTED(clRemapCommandBufferKHR, remap),    {0},
    };
    if (command_buffer_revision() < CL_MAKE_VERSION(0, 9, 5) && function_named(old, name))
        return function_named(old, name);
    return function_named(current, name);
}
