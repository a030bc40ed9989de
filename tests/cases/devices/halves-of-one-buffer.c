/* Two devices fill disjoint halves of one buffer, which a runtime may move between them as a whole.
 * The fix gives each a sub-buffer.
 *
 * expect: memory-race warning
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queues[2];
    queues_on_two_devices(queues);
    cl_mem whole = case_buffer(2 * SIZE);

    for (size_t i = 0; i < 2; i++)
        fill_part(queues[i], racy ? whole : sub_buffer(whole, i * SIZE, SIZE), racy ? i * SIZE : 0, SIZE, NULL); /* HERE */
    return case_end();
}
