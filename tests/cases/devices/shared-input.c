/* One device fills a buffer that the other copies from. In the fix both only copy from it.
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
    cl_mem input = case_buffer(SIZE), other = case_buffer(SIZE);

    copy(queues[0], racy ? other : input, racy ? input : other, NULL); /* HERE */
    copy(queues[1], input, case_buffer(SIZE), NULL); /* HERE */
    return case_end();
}
