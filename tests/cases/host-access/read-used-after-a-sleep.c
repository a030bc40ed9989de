/* The result of a non-blocking read is used after a sleep and no wait. The fix follows it with
 * a blocking read on the same in-order queue, which completes both.
 *
 * expect: host-memory-race error
 * needs: guards
 */
#include "case.h"

static _Alignas(4096) cl_int result[1024];
static cl_int tail;

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(0);
    cl_mem data = case_buffer(sizeof result), other = case_buffer(sizeof tail);

    CHECK(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, sizeof result, result, 0, NULL, NULL)); /* HERE */
    CHECK(clFlush(queue));
    if (racy)
        usleep(1000);
    else
        CHECK(clEnqueueReadBuffer(queue, other, CL_TRUE, 0, sizeof tail, &tail, 0, NULL, NULL));
    return result[0] + tail; /* HERE */
}
