/* Within one command buffer, a launch computes indexes and the next scatters by them, so the data
 * that the second needs is in no capture. Halving the ids makes pairs collide; the fix mirrors them.
 *
 * expect: work-item-race error
 * needs: data
 * fixed-is-checked: yes
 */
#include "command-buffers/batch.h"

static const char *source =
    "kernel void plan(global int *index) { int me = get_global_id(0); index[me] = PLACE; }\n"
    "kernel void scatter(global const int *index, global int *out)\n"
    "{\n"
    "    out[index[get_global_id(0)]] = get_global_id(0);\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_buffer_khr batch = batch_for(case_queue(IN_ORDER));
    cl_program program = case_program(source, racy ? "-DPLACE=me/2" : "-DPLACE=1023-me");
    cl_kernel plan = case_kernel(program, "plan"), scatter = case_kernel(program, "scatter");
    cl_mem index = case_buffer(SIZE);
    set_buffer(plan, 0, index);
    set_buffer(scatter, 0, index);
    set_buffer(scatter, 1, case_buffer(SIZE));
    record_launch(batch, plan);
    record_launch(batch, scatter);
    finalize(batch);
    replay(batch, NULL); /* HERE */
    return case_end();
}
