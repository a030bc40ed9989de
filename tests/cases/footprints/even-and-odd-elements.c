/* Two unordered launches each update every other element, and both land on the even ones. The
 * fix moves the second to the odd ones.
 *
 * expect: memory-race error
 */
#include "case.h"

static const char *source = "kernel void bump(global int *a, int phase) { a[2 * get_global_id(0) + phase] += 1; }\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t n = 4096;
    cl_int even = 0, other = racy ? 2 : 1;
    cl_command_queue queue = case_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem data = case_buffer((2 * n + 2) * sizeof(cl_int));
    cl_kernel bump = case_kernel(case_program(source, ""), "bump");

    CHECK(clSetKernelArg(bump, 0, sizeof data, &data));
    CHECK(clSetKernelArg(bump, 1, sizeof even, &even));
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &n, NULL, 0, NULL, NULL)); /* HERE */
    CHECK(clSetKernelArg(bump, 1, sizeof other, &other));
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &n, NULL, 0, NULL, NULL)); /* HERE */

    CHECK(clFinish(queue));
    return 0;
}
