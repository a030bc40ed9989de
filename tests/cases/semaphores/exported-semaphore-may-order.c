/* A semaphore is signalled before a fill, and waited for before a copy of the filled buffer. Since it
 * is exported, another API may take that signal and give a later one. The fix signals after the fill.
 *
 * expect: memory-race warning
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE), to = case_buffer(SIZE);
    cl_semaphore_khr ready = binary_semaphore();
    int file;
    CHECK(LOAD(clGetSemaphoreHandleForTypeKHR)(ready, device, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR, sizeof file, &file, NULL));

    if (racy)
        signal_semaphore(first, ready, NULL);
    fill(first, data, NULL); /* HERE */
    if (!racy)
        signal_semaphore(first, ready, NULL);
    CHECK(clFlush(first));
    wait_semaphore(second, ready, NULL);
    copy(second, data, to, NULL); /* HERE */
    return case_end();
}
