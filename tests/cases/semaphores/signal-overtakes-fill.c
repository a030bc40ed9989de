/* On an out-of-order queue a signal does not follow the fill before it. The fix gives the signal
 * the fill's event, and the semaphore alone carries the order to the second queue.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(OUT_OF_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_semaphore_khr ready = binary_semaphore();

    cl_event filled = fill(first, data, NULL); /* HERE */
    signal_semaphore(first, ready, racy ? NULL : filled);
    CHECK(clFlush(first));
    wait_semaphore(second, ready, NULL);
    blocking_read(second, data, NULL); /* HERE */
    return case_end();
}
