/* Two unordered launches work on tiles that lie side by side in a pitched array and share one
 * column. In the fix their rows still alternate in memory, but no byte is shared.
 *
 * expect: memory-race error
 */
#include "case.h"

static const char *source =
    "kernel void bump(global int *a, int pitch, int2 corner)\n"
    "{\n"
    "    int x = corner.x + get_global_id(0), y = corner.y + get_global_id(1);\n"
    "    a[mad24(y, pitch, x)] += 1;\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t tile[2] = {48, 32};
    cl_int pitch = 100;
    cl_int2 left = {{0, 4}}, right = {{racy ? 47 : 48, 4}};
    cl_command_queue queue = case_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem data = case_buffer(40 * (size_t)pitch * sizeof(cl_int));
    cl_kernel bump = case_kernel(case_program(source, ""), "bump");

    CHECK(clSetKernelArg(bump, 0, sizeof data, &data));
    CHECK(clSetKernelArg(bump, 1, sizeof pitch, &pitch));
    CHECK(clSetKernelArg(bump, 2, sizeof left, &left));
    CHECK(clEnqueueNDRangeKernel(queue, bump, 2, NULL, tile, NULL, 0, NULL, NULL)); /* HERE */
    CHECK(clSetKernelArg(bump, 2, sizeof right, &right));
    CHECK(clEnqueueNDRangeKernel(queue, bump, 2, NULL, tile, NULL, 0, NULL, NULL)); /* HERE */

    CHECK(clFinish(queue));
    return 0;
}
