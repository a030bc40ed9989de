/* One kernel changes a table at program scope while another looks it up. In the fix both only look
 * it up, and a counter that they share is atomic.
 *
 * expect: memory-race warning
 * mentions: table
 * stand-in: only
 */
#include "steps.h"

static const char *source =
    "global int table[4] = {1, 2, 3, 4}, calls;\n"
    "kernel void change(global int *out) { table[1] = *out; }\n"
    "kernel void look(global int *out) { *out = table[atomic_inc(&calls) & 3]; }\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* it takes OpenCL C 2.0 */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_program program = case_program(source, "-cl-std=CL2.0");
    cl_kernel a = case_kernel(program, racy ? "change" : "look"), b = case_kernel(program, "look");
    set_buffer(a, 0, case_buffer(SIZE));
    set_buffer(b, 0, case_buffer(SIZE));

    launch(first, a, 1, NULL); /* HERE */
    launch(second, b, 1, NULL); /* HERE */
    return case_end();
}
