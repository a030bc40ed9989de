/* On an out-of-order queue a semaphore wait holds no later command. The fix gives the read the
 * wait's event.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(OUT_OF_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_semaphore_khr ready = binary_semaphore();

    fill(first, data, NULL); /* HERE */
    signal_semaphore(first, ready, NULL);
    CHECK(clFlush(first));
    cl_event waited = wait_semaphore(second, ready, NULL);
    blocking_read(second, data, racy ? NULL : waited); /* HERE */
    return case_end();
}
