/* A fill held by a user event is let go beside a read. The fix fails the event, which terminates
 * the fill: it touches nothing, and waiting for it is no deadlock.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* after a failed event, real drivers may give up the context */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_event gate = user_event();

    cl_event filled = fill(first, data, gate); /* HERE */
    CHECK(clFlush(first));
    CHECK(clSetUserEventStatus(gate, racy ? CL_COMPLETE : -1));
    blocking_read(second, data, NULL); /* HERE */
    return clWaitForEvents(1, &filled) == (racy ? CL_SUCCESS : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) ? 0 : CASE_BROKEN;
}
