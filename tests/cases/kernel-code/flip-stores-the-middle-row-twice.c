/* Each work-item swaps a cell of the upper half with its mirror image. With an odd number of rows,
 * both work-items of a pair in the middle row swap it. The fix leaves that to the left one.
 *
 * expect: work-item-race warning
 */
#include "steps.h"

enum { WIDTH = 8, HEIGHT = 5 };

static const char *source =
    "kernel void flip(global const int *from, global int *to, int width, int height)\n"
    "{\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    int near = y * width + x, far = width * height - 1 - near;\n"
    "    if (FIXED && near > far)\n"
    "        return;\n"
    "    to[near] = from[far];\n"
    "    to[far] = from[near];\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_kernel flip = case_kernel(case_program(source, racy ? "-DFIXED=0" : "-DFIXED=1"), "flip");
    set_buffer(flip, 0, case_buffer(SIZE));
    set_buffer(flip, 1, case_buffer(SIZE));
    CHECK(clSetKernelArg(flip, 2, sizeof(cl_int), &(cl_int){WIDTH}));
    CHECK(clSetKernelArg(flip, 3, sizeof(cl_int), &(cl_int){HEIGHT}));
    const size_t half[] = {WIDTH, (HEIGHT + 1) / 2};
    CHECK(clEnqueueNDRangeKernel(queue, flip, 2, NULL, half, NULL, 0, NULL, NULL)); /* HERE */
    return case_end();
}
