/* A fill is followed by a marker, then by a barrier that lists only an unrelated event. The fix has
 * a barrier in the marker's place: the second barrier still follows it, whatever its own list.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(OUT_OF_ORDER);
    cl_mem data = case_buffer(SIZE), other = case_buffer(SIZE);

    cl_event unrelated = fill(queue, other, NULL);
    fill(queue, data, NULL); /* HERE */
    CHECK((racy ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(queue, 0, NULL, NULL));
    CHECK(clEnqueueBarrierWithWaitList(queue, 1, &unrelated, NULL));
    blocking_read(queue, data, NULL); /* HERE */
    return case_end();
}
