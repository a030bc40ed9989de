/* The host waits for a marker whose wait list names one of two fills on an out-of-order queue. The
 * fix uses an OpenCL 1.1 marker, which follows every earlier command.
 *
 * expect: memory-race error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(OUT_OF_ORDER);
    cl_mem data = case_buffer(SIZE), other = case_buffer(SIZE);

    cl_event reached, listed = fill(queue, other, NULL);
    fill(queue, data, NULL); /* HERE */
    if (racy)
        reached = marker(queue, listed);
    else
        CHECK(clEnqueueMarker(queue, &reached));
    CHECK(clWaitForEvents(1, &reached));
    blocking_read(queue, data, NULL); /* HERE */
    return case_end();
}
