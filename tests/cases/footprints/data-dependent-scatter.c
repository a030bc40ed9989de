/* Two queues scatter into one buffer at places read from an index buffer. In the fix each has
 * its own output; they still share the indexes and a table read at places that depend on them.
 *
 * expect: memory-race warning
 */
#include "case.h"

static const char *source =
    "kernel void scatter(global int *index, global int *table, global int *out)\n"
    "{\n"
    "    int place = index[get_global_id(0)];\n"
    "    out[place] = table[place] + 1;\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_int places[256], status;
    size_t n = 256;
    for (size_t i = 0; i < n; i++)
        places[i] = (cl_int)(i * 7 % n);
    cl_mem index = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof places, places, &status);
    CHECK(status);
    cl_command_queue first = case_queue(0), second = case_queue(0);
    cl_mem table = case_buffer(n * sizeof(cl_int));
    cl_mem left = case_buffer(n * sizeof(cl_int));
    cl_mem right = case_buffer(n * sizeof(cl_int));
    cl_kernel scatter = case_kernel(case_program(source, ""), "scatter");

    CHECK(clSetKernelArg(scatter, 0, sizeof index, &index));
    CHECK(clSetKernelArg(scatter, 1, sizeof table, &table));
    CHECK(clSetKernelArg(scatter, 2, sizeof left, &left));
    CHECK(clEnqueueNDRangeKernel(first, scatter, 1, NULL, &n, NULL, 0, NULL, NULL)); /* HERE */

    cl_mem target = racy ? left : right;
    CHECK(clSetKernelArg(scatter, 2, sizeof target, &target));
    CHECK(clEnqueueNDRangeKernel(second, scatter, 1, NULL, &n, NULL, 0, NULL, NULL)); /* HERE */

    CHECK(clFinish(first));
    CHECK(clFinish(second));
    return 0;
}
