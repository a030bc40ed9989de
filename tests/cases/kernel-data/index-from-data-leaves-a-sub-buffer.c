/* A look-up table is the front of a larger buffer, and one sample names the entry after its last.
 * The fix clamps the index.
 *
 * expect: out-of-bounds error
 * mentions: 'table' 64..67 sub-buffer
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

static const char *source =
    "kernel void translate(global int *sample, global const int *table)\n"
    "{\n"
    "    int entry = sample[get_global_id(0)];\n"
    "    if (entry <= LAST)\n"
    "        sample[get_global_id(0)] = table[entry];\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_int samples[64] = {[9] = 15, [40] = 16, [41] = 99};
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_kernel translate = case_kernel(case_program(source, racy ? "-DLAST=16" : "-DLAST=15"), "translate");
    set_buffer(translate, 0, buffer_with(CL_MEM_COPY_HOST_PTR, sizeof samples, samples));
    set_buffer(translate, 1, sub_buffer(case_buffer(SIZE), 0, 16 * sizeof(cl_int)));
    launch(queue, translate, 64, NULL); /* HERE */
    CHECK(clFinish(queue));
    return 0;
}
