/* Recording for every revision of cl_khr_command_buffer: 0.9.5 added a list of properties. */
#ifndef BATCH_H
#define BATCH_H

#include "steps.h"

#define SYNC_POINTS cl_uint, const cl_sync_point_khr *, cl_sync_point_khr *, void *

static bool has_properties;

static inline cl_command_buffer_khr batch_for(cl_command_queue queue)
{
    static cl_name_version extensions[256];
    case_require_extension("cl_khr_command_buffer");
    CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof extensions, extensions, NULL));
    for (const cl_name_version *each = extensions; each->name[0]; each++)
        if (strcmp(each->name, "cl_khr_command_buffer") == 0)
            has_properties = each->version >= CL_MAKE_VERSION(0, 9, 5);
    cl_int status;
    cl_command_buffer_khr batch = LOAD(clCreateCommandBufferKHR)(1, &queue, NULL, &status);
    case_require(status == CL_SUCCESS, "command buffers on such a queue");
    return batch;
}

static inline cl_sync_point_khr record_fill(cl_command_buffer_khr batch, cl_mem buffer)
{
    cl_sync_point_khr point;
    void (*function)(void) = (void (*)(void))LOAD(clCommandFillBufferKHR);
    typedef cl_int current(void *, void *, void *, cl_mem, const void *, size_t, size_t, size_t, SYNC_POINTS);
    typedef cl_int old(void *, void *, cl_mem, const void *, size_t, size_t, size_t, SYNC_POINTS);
    CHECK(has_properties ? ((current *)function)(batch, NULL, NULL, buffer, &one, sizeof one, 0, SIZE, 0, NULL, &point, NULL)
                         : ((old *)function)(batch, NULL, buffer, &one, sizeof one, 0, SIZE, 0, NULL, &point, NULL));
    return point;
}

static inline void record_copy(cl_command_buffer_khr batch, cl_mem from, cl_mem to, const cl_sync_point_khr *after)
{
    void (*function)(void) = (void (*)(void))LOAD(clCommandCopyBufferKHR);
    typedef cl_int current(void *, void *, void *, cl_mem, cl_mem, size_t, size_t, size_t, SYNC_POINTS);
    typedef cl_int old(void *, void *, cl_mem, cl_mem, size_t, size_t, size_t, SYNC_POINTS);
    CHECK(has_properties ? ((current *)function)(batch, NULL, NULL, from, to, 0, 0, SIZE, after != NULL, after, NULL, NULL)
                         : ((old *)function)(batch, NULL, from, to, 0, 0, SIZE, after != NULL, after, NULL, NULL));
}

static inline void record_barrier(cl_command_buffer_khr batch, const cl_sync_point_khr *after)
{
    void (*function)(void) = (void (*)(void))LOAD(clCommandBarrierWithWaitListKHR);
    typedef cl_int current(void *, void *, void *, SYNC_POINTS);
    typedef cl_int old(void *, void *, SYNC_POINTS);
    CHECK(has_properties ? ((current *)function)(batch, NULL, NULL, after != NULL, after, NULL, NULL)
                         : ((old *)function)(batch, NULL, after != NULL, after, NULL, NULL));
}

static inline void record_launch(cl_command_buffer_khr batch, cl_kernel kernel)
{
    size_t items = ITEMS;
    CHECK(LOAD(clCommandNDRangeKernelKHR)(batch, NULL, NULL, kernel, 1, NULL, &items, NULL, 0, NULL, NULL, NULL));
}

static inline void finalize(cl_command_buffer_khr batch)
{
    CHECK(LOAD(clFinalizeCommandBufferKHR)(batch));
}

static inline cl_event replay(cl_command_buffer_khr batch, cl_event after)
{
    cl_event done;
    CHECK(LOAD(clEnqueueCommandBufferKHR)(0, NULL, batch, AFTER(after), &done));
    return done;
}

#endif
