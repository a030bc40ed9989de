/* A producer and a consumer queue share a buffer for several rounds, and nothing holds the next
 * fill until the copy is done. The fix signals back through a second semaphore; signals and waits
 * pair one to one.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE), to = case_buffer(SIZE);
    cl_semaphore_khr full[3] = {binary_semaphore(), binary_semaphore(), binary_semaphore()}, empty = binary_semaphore();

    for (int round = 0; round < 3; round++) {
        cl_semaphore_khr ready = full[racy ? round : 0]; /* never signalled twice without a wait */
        fill(first, data, NULL); /* HERE */
        signal_semaphore(first, ready, NULL);
        wait_semaphore(second, ready, NULL);
        copy(second, data, to, NULL); /* HERE */
        if (!racy) {
            signal_semaphore(second, empty, NULL);
            wait_semaphore(first, empty, NULL);
        }
    }
    return case_end();
}
