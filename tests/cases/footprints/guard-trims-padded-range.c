/* Two unordered launches have padded ranges that overlap, and a guard keeps each to its own
 * part. The first is given the padded size as its limit; the fix gives it the true one.
 *
 * expect: memory-race error
 */
#include "case.h"

static const char *source =
    "kernel void bump(global int *a, int start, int count)\n"
    "{\n"
    "    int i = get_global_id(0);\n"
    "    if (i < count)\n"
    "        a[start + i] += 1;\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t padded = 1024, group = 64;
    cl_int zero = 0, part = 1000, limit = racy ? (cl_int)padded : part;
    cl_command_queue queue = case_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem data = case_buffer(2 * (size_t)part * sizeof(cl_int));
    cl_kernel bump = case_kernel(case_program(source, ""), "bump");

    CHECK(clSetKernelArg(bump, 0, sizeof data, &data));
    CHECK(clSetKernelArg(bump, 1, sizeof zero, &zero));
    CHECK(clSetKernelArg(bump, 2, sizeof limit, &limit));
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &padded, &group, 0, NULL, NULL)); /* HERE */
    CHECK(clSetKernelArg(bump, 1, sizeof part, &part));
    CHECK(clSetKernelArg(bump, 2, sizeof part, &part));
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &padded, &group, 0, NULL, NULL)); /* HERE */

    CHECK(clFinish(queue));
    return 0;
}
