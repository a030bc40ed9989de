/* Two unordered launches split a buffer by global offset, and the second starts one element too
 * early. The fix starts it where the first ends.
 *
 * expect: memory-race error
 */
#include "case.h"

static const char *source = "kernel void bump(global int *a) { a[get_global_id(0)] += 1; }\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t half = 1 << 20, upper = racy ? half - 1 : half;
    cl_command_queue queue = case_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem data = case_buffer(2 * half * sizeof(cl_int));
    cl_kernel bump = case_kernel(case_program(source, ""), "bump");
    CHECK(clSetKernelArg(bump, 0, sizeof data, &data));

    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &half, NULL, 0, NULL, NULL)); /* HERE */
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, &upper, &half, NULL, 0, NULL, NULL)); /* HERE */

    CHECK(clFinish(queue));
    return 0;
}
