/* The blocking read that should drain a queue is refused for its bad wait list, so it orders
 * nothing. In the fix it is the fill that is refused, and then there is no command to race with.
 *
 * expect: memory-race error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    cl_int word, status = clEnqueueFillBuffer(first, data, &one, sizeof one, 0, SIZE, !racy, NULL, NULL); /* HERE */
    if (status == CL_SUCCESS)
        status = clEnqueueReadBuffer(first, data, CL_TRUE, 0, sizeof word, &word, 1, NULL, NULL);
    CHECK(status != CL_INVALID_EVENT_WAIT_LIST);
    blocking_read(second, data, NULL); /* HERE */
    return case_end();
}
