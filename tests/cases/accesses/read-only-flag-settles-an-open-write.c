/* Two queues run a kernel that repairs a shared table only if it finds a negative entry, as they
 * do. The fix passes a sound table as CL_MEM_READ_ONLY, which promises that no launch writes it.
 *
 * expect: memory-race error
 * needs: data
 */
#include "case.h"

static const char *source =
    "kernel void look_up(global int *table, global int *out)"
    "{"
    "    int value = table[out[0]];"
    "    if (value < 0)"
    "        table[out[0]] = 0;"
    "    out[1] = value;"
    "}";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_int status, entries[64] = {racy ? -1 : 0};
    cl_command_queue queues[] = {case_queue(0), case_queue(0)};
    cl_kernel look_up = case_kernel(case_program(source, ""), "look_up");
    cl_mem_flags flags = CL_MEM_COPY_HOST_PTR | (racy ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
    cl_mem table = clCreateBuffer(context, flags, sizeof entries, entries, &status);
    CHECK(status);

    CHECK(clSetKernelArg(look_up, 0, sizeof table, &table));
    for (size_t i = 0; i < 2; i++) {
        cl_mem out = case_buffer(2 * sizeof(cl_int));
        CHECK(clSetKernelArg(look_up, 1, sizeof out, &out));
        CHECK(clEnqueueTask(queues[i], look_up, 0, NULL, NULL)); /* HERE */
    }
    CHECK(clFinish(queues[0]));
    CHECK(clFinish(queues[1]));
    return 0;
}
