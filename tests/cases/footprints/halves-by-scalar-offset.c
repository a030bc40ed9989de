/* Two unordered launches split a buffer by a byte offset passed as an argument, but the host
 * passes a count of elements. The fix passes bytes.
 *
 * expect: memory-race error
 */
#include "case.h"

static const char *source =
    "kernel void bump(global uchar *base, int offset)\n"
    "{\n"
    "    global int *a = (global int *)(base + offset);\n"
    "    a[get_global_id(0)] += 1;\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t half = 512;
    cl_int lower = 0, upper = (cl_int)(racy ? half : half * sizeof(cl_int));
    cl_command_queue queue = case_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem data = case_buffer(2 * half * sizeof(cl_int));
    cl_kernel bump = case_kernel(case_program(source, ""), "bump");

    CHECK(clSetKernelArg(bump, 0, sizeof data, &data));
    CHECK(clSetKernelArg(bump, 1, sizeof lower, &lower));
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &half, NULL, 0, NULL, NULL)); /* HERE */
    CHECK(clSetKernelArg(bump, 1, sizeof upper, &upper));
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &half, NULL, 0, NULL, NULL)); /* HERE */

    CHECK(clFinish(queue));
    return 0;
}
