/* A blocking map of another buffer on an out-of-order queue covers only its own prerequisites. The
 * fix puts a barrier before it, which makes the fill one of them.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(OUT_OF_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE), other = case_buffer(SIZE);

    fill(first, data, NULL); /* HERE */
    if (!racy)
        CHECK(clEnqueueBarrierWithWaitList(first, 0, NULL, NULL));
    unmap(first, other, blocking_map(first, other, CL_MAP_READ, 0, SIZE));
    blocking_read(second, data, NULL); /* HERE */
    return case_end();
}
