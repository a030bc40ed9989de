/* A command buffer is replayed while another queue fills the buffer its kernel writes. The fix
 * finishes the fill before the replay; recording the kernel while the fill is pending is fine.
 *
 * expect: memory-race error
 */
#include "case.h"

static const char *source = "kernel void bump(global int *a) { a[get_global_id(0)] += 1; }";
enum { SIZE = 4096 };
static const cl_int one = 1;

int main(int argc, char **argv)
{
    case_start(argc, argv);
    case_require_extension("cl_khr_command_buffer");
    cl_int status;
    size_t n = SIZE / sizeof(cl_int);
    cl_command_queue first = case_queue(0), second = case_queue(0);
    cl_mem data = case_buffer(SIZE);
    cl_kernel bump = case_kernel(case_program(source, ""), "bump");
    CHECK(clEnqueueFillBuffer(second, data, &one, sizeof one, 0, SIZE, 0, NULL, NULL)); /* HERE */

    cl_command_buffer_khr batch = LOAD(clCreateCommandBufferKHR)(1, &first, NULL, &status);
    case_require(status == CL_SUCCESS, "command buffers on a plain queue");
    CHECK(clSetKernelArg(bump, 0, sizeof data, &data));
    CHECK(LOAD(clCommandNDRangeKernelKHR)(batch, NULL, NULL, bump, 1, NULL, &n, NULL, 0, NULL, NULL, NULL));
    CHECK(LOAD(clFinalizeCommandBufferKHR)(batch));

    CHECK(racy ? clFlush(second) : clFinish(second));
    CHECK(LOAD(clEnqueueCommandBufferKHR)(0, NULL, batch, 0, NULL, NULL));
    CHECK(clFinish(first));
    CHECK(clFinish(second));
    return 0;
}
