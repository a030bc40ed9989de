/* Unordered launches on two devices count with atomics in one buffer. The fix runs both on one
 * device.
 *
 * expect: memory-race warning
 * stand-in: only
 */
#include "steps.h"

static const char *source = "kernel void count(global int *total) { atomic_inc(total); }";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queues[2];
    queues_on_two_devices(queues);
    cl_program program = case_program(source, "");
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel count = case_kernel(program, "count");
    set_buffer(count, 0, case_buffer(SIZE));

    launch(queues[0], count, ITEMS, NULL); /* HERE */
    launch(racy ? queues[1] : case_queue(IN_ORDER), count, ITEMS, NULL); /* HERE */
    return case_end();
}
