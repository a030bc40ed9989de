/* One device fills the lower half of a buffer, and another a sub-buffer of its upper half, which OpenCL
 * leaves undefined. The fix gives each a sub-buffer.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queues[2];
    queues_on_two_devices(queues);
    cl_mem whole = case_buffer(2 * SIZE);

    fill(queues[0], racy ? whole : sub_buffer(whole, 0, SIZE), NULL); /* HERE */
    fill(queues[1], sub_buffer(whole, SIZE, SIZE), NULL); /* HERE */
    return case_end();
}
