/* A kernel writes a buffer that is mapped for reading; being on the same in-order queue does
 * not help. In the fix the mapped buffer is the kernel's input, which is allowed.
 *
 * expect: mapped-access error
 */
#include "case.h"

static const char *source =
    "kernel void copy(global const int *in, global int *out)"
    "{ out[get_global_id(0)] = in[get_global_id(0)]; }";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_int status;
    size_t n = 1024, size = n * sizeof(cl_int);
    cl_command_queue queue = case_queue(0);
    cl_mem in = case_buffer(size), out = case_buffer(size), shown = racy ? out : in;
    cl_kernel copy = case_kernel(case_program(source, ""), "copy");
    CHECK(clSetKernelArg(copy, 0, sizeof in, &in));
    CHECK(clSetKernelArg(copy, 1, sizeof out, &out));

    void *view = clEnqueueMapBuffer(queue, shown, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL, &status); /* HERE */
    CHECK(status);
    CHECK(clEnqueueNDRangeKernel(queue, copy, 1, NULL, &n, NULL, 0, NULL, NULL)); /* HERE */
    CHECK(clEnqueueUnmapMemObject(queue, shown, view, 0, NULL, NULL));
    CHECK(clFinish(queue));
    return 0;
}
