/* Every work-item copies the whole array, as a kernel of piglit's flush-after-enqueue-kernel test
 * does. The values agree, but it is a data race. In the fix each strides over its own share.
 *
 * expect: work-item-race warning
 */
#include "steps.h"

static const char *source =
    "kernel void copy_all(global int *out, global int *in, uint shares)\n"
    "{\n"
    "    for (uint i = get_global_id(0) % shares; i < 64; i += shares)\n"
    "        out[i] = in[i];\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t items = 16, group = 1;
    cl_uint shares = racy ? 1 : 16;
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_kernel copy_all = case_kernel(case_program(source, ""), "copy_all");
    set_buffer(copy_all, 0, case_buffer(SIZE));
    set_buffer(copy_all, 1, case_buffer(SIZE));
    CHECK(clSetKernelArg(copy_all, 2, sizeof shares, &shares));

    CHECK(clEnqueueNDRangeKernel(queue, copy_all, 1, NULL, &items, &group, 0, NULL, NULL)); /* HERE */
    return case_end();
}
