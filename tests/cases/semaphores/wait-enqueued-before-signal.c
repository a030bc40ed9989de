/* The wait and its copy are enqueued first, then a signal, and only then the fill. In the fix the
 * fill comes before the signal, so the copy follows a command enqueued later than itself.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver may block in a wait that has no signal yet */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_semaphore_khr ready = binary_semaphore();

    wait_semaphore(second, ready, NULL);
    copy(second, data, case_buffer(SIZE), NULL); /* HERE */
    if (racy)
        signal_semaphore(first, ready, NULL);
    fill(first, data, NULL); /* HERE */
    if (!racy)
        signal_semaphore(first, ready, NULL);
    return case_end();
}
