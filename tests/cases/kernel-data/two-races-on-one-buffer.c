/* A kernel keeps a count and a sum in one buffer, and updates neither atomically. Each is a finding
 * of its own.
 *
 * expect: work-item-race error
 * mentions: totals[0] totals[1]
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

static const char *source =
    "kernel void tally(global const int *in, global int *totals)\n"
    "{\n"
    "    int value = in[get_global_id(0)];\n"
    "    if (value > 0)\n"
    "        ADD(totals[0], 1);\n"
    "    if (value < 9)\n"
    "        ADD(totals[1], value);\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem in = case_buffer(SIZE), totals = case_buffer(SIZE);
    const char *options = racy ? "-DADD(to,n)=to+=n" : "-DADD(to,n)=atomic_add(&to,n)";
    cl_kernel tally = case_kernel(case_program(source, options), "tally");
    fill(queue, in, NULL);
    set_buffer(tally, 0, in);
    set_buffer(tally, 1, totals);
    launch(queue, tally, ITEMS, NULL); /* HERE */
    CHECK(clFinish(queue));
    return 0;
}
