/* Spare work-items clamp their index, and so all load the last cell of a local tile, as in OpenCV's
 * medianFilter5. The values agree, but it is a data race. The fix lets the spare ones load nothing.
 *
 * expect: work-item-race warning
 */
#include "steps.h"

static const char *source =
    "kernel void smooth(global const int *in, global int *out)\n"
    "{\n"
    "    local int tile[50];\n"
    "    int id = get_local_id(0), cell = min(id, 49);\n"
    "    if (CLAMPS || id < 50)\n"
    "        tile[cell] = in[cell];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[get_global_id(0)] = tile[cell] + tile[0];\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t items = 128, group = 64;
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_kernel smooth = case_kernel(case_program(source, racy ? "-DCLAMPS=1" : "-DCLAMPS=0"), "smooth");
    set_buffer(smooth, 0, case_buffer(SIZE));
    set_buffer(smooth, 1, case_buffer(SIZE));

    CHECK(clEnqueueNDRangeKernel(queue, smooth, 1, NULL, &items, &group, 0, NULL, NULL)); /* HERE */
    return case_end();
}
