/* Two queues scatter into one buffer at places read from their index buffers, which have one place
 * in common. In the fix one takes the even places and the other the odd ones.
 *
 * expect: memory-race error
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

static const char *source =
    "kernel void scatter(global int *index, global int *table, global int *out)\n"
    "{\n"
    "    int place = index[get_global_id(0)];\n"
    "    out[place] = table[place] + 1;\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_int places[2][128];
    size_t n = 128;
    for (size_t i = 0; i < 2 * n; i++)
        places[i % 2][i / 2] = (cl_int)(i * 7 % (2 * n));
    if (racy)
        places[1][100] = places[0][3];
    cl_command_queue first = case_queue(0), second = case_queue(0);
    cl_mem table = case_buffer(sizeof places), out = case_buffer(sizeof places);
    cl_kernel scatter = case_kernel(case_program(source, ""), "scatter");
    set_buffer(scatter, 1, table);
    set_buffer(scatter, 2, out);

    set_buffer(scatter, 0, buffer_with(CL_MEM_COPY_HOST_PTR, sizeof places[0], places[0]));
    CHECK(clEnqueueNDRangeKernel(first, scatter, 1, NULL, &n, NULL, 0, NULL, NULL)); /* HERE */
    set_buffer(scatter, 0, buffer_with(CL_MEM_COPY_HOST_PTR, sizeof places[1], places[1]));
    CHECK(clEnqueueNDRangeKernel(second, scatter, 1, NULL, &n, NULL, 0, NULL, NULL)); /* HERE */

    CHECK(clFinish(first));
    CHECK(clFinish(second));
    return 0;
}
