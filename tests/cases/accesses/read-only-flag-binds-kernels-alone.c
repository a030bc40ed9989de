/* A CL_MEM_READ_ONLY buffer is filled while a kernel takes it as constant input: the flag does not
 * stop a fill. In the fix the other queue reads it.
 *
 * expect: memory-race error
 */
#include "steps.h"

static const char *source = "kernel void spread(constant int *in, global int *out) { out[get_global_id(0)] = in[3]; }";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem table = buffer_with(CL_MEM_READ_ONLY, SIZE, NULL);
    cl_kernel spread = case_kernel(case_program(source, ""), "spread");
    set_buffer(spread, 0, table);
    set_buffer(spread, 1, case_buffer(SIZE));

    launch(first, spread, ITEMS, NULL); /* HERE */
    if (racy)
        fill(second, table, NULL); /* HERE */
    else
        blocking_read(second, table, NULL);
    return case_end();
}
