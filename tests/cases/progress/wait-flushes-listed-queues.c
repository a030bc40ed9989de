/* clWaitForEvents lists a copy, whose fill sits on a queue that has seen a barrier but no flush.
 * The fix lists the fill as well, which flushes its queue.
 *
 * expect: missing-flush error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    cl_event events[2];
    events[1] = fill(first, data, NULL); /* HERE */
    CHECK(clEnqueueBarrierWithWaitList(first, 0, NULL, NULL));
    events[0] = copy(second, data, case_buffer(SIZE), events[1]); /* HERE */
    case_may_hang();
    CHECK(clWaitForEvents(racy ? 1 : 2, events)); /* HERE */
    return case_end();
}
