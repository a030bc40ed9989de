/* A queue and the event of its fill are released, which flushes but waits for nothing. The fix
 * retains the event once more, so the read can wait for a command whose queue is gone.
 *
 * expect: memory-race error
 * also: pending-at-exit warning
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    cl_event filled = fill(first, data, NULL); /* HERE */
    if (!racy)
        CHECK(clRetainEvent(filled));
    CHECK(clReleaseEvent(filled));
    CHECK(clReleaseCommandQueue(first));
    blocking_read(second, data, racy ? NULL : filled); /* HERE */
    return 0;
}
