/* One kernel object is launched on two queues with the same output. The fix changes the output
 * between the launches: each keeps the arguments it was enqueued with, and the input is only
 * read.
 *
 * expect: memory-race error
 */
#include "case.h"

static const char *source =
    "kernel void copy(global const int *in, global int *out)"
    "{ out[get_global_id(0)] = in[get_global_id(0)]; }";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t n = 1024, size = n * sizeof(cl_int);
    cl_command_queue first = case_queue(0), second = case_queue(0);
    cl_mem in = case_buffer(size), out = case_buffer(size), other = case_buffer(size);
    cl_kernel copy = case_kernel(case_program(source, ""), "copy");
    CHECK(clSetKernelArg(copy, 0, sizeof in, &in));
    CHECK(clSetKernelArg(copy, 1, sizeof out, &out));

    CHECK(clEnqueueNDRangeKernel(first, copy, 1, NULL, &n, NULL, 0, NULL, NULL)); /* HERE */
    if (!racy)
        CHECK(clSetKernelArg(copy, 1, sizeof other, &other));
    CHECK(clEnqueueNDRangeKernel(second, copy, 1, NULL, &n, NULL, 0, NULL, NULL)); /* HERE */

    CHECK(clFinish(first));
    CHECK(clFinish(second));
    return 0;
}
