/* Transfers, which only take their turn. */
#include "driver.h"

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, WAITS_AND_EVENT)
{
    return submit_plain(queue, blocking, PASS_WAITS_AND_EVENT);
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                             const size_t *origin, const size_t *host_origin, const size_t *extent,
                             size_t row_pitch, size_t slice_pitch, size_t host_row_pitch,
                             size_t host_slice_pitch, void *to, WAITS_AND_EVENT)
{
    return submit_plain(queue, blocking, PASS_WAITS_AND_EVENT);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *from, WAITS_AND_EVENT)
{
    return submit_plain(queue, blocking, PASS_WAITS_AND_EVENT);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                         const size_t *origin, const size_t *region, size_t row_pitch,
                         size_t slice_pitch, void *to, WAITS_AND_EVENT)
{
    return submit_plain(queue, blocking, PASS_WAITS_AND_EVENT);
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *colour,
                         const size_t origin[3], const size_t region[3], WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                      cl_mem_migration_flags flags, WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

static cl_int svm_copy(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                       size_t size, WAITS_AND_EVENT)
{
    return submit_plain(queue, blocking, PASS_WAITS_AND_EVENT);
}

static cl_int svm_fill(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size,
                       size_t size, WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

static cl_int svm_migrate(cl_command_queue queue, cl_uint count, const void **pointers,
                          const size_t *sizes, cl_mem_migration_flags flags, WAITS_AND_EVENT)
{
    return submit_plain(queue, CL_FALSE, PASS_WAITS_AND_EVENT);
}

void transfer_fill_dispatch(cl_icd_dispatch *table)
{
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueReadBufferRect = read_rectangle;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueReadImage = read_image;
    table->clEnqueueFillImage = fill_image;
    table->clEnqueueMigrateMemObjects = migrate;
    table->clEnqueueSVMMemcpy = svm_copy;
    table->clEnqueueSVMMemFill = svm_fill;
    table->clEnqueueSVMMigrateMem = svm_migrate;
}
