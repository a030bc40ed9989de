/* The destination of a pending read is freed. The fix polls the read to its end, and needs no other
 * wait.
 *
 * expect: host-memory-race error
 * needs: host-hooks
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver would write into the freed block */
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    char *result = malloc(SIZE);

    cl_event done;
    CHECK(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, SIZE, result, 0, NULL, &done)); /* HERE */
    CHECK(clFlush(queue));
    while (!racy && status_of(done) != CL_COMPLETE)
        usleep(200);
    free(result);
    return case_end();
}
