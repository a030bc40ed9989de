/* One of the two events in a wait has failed, so the wait returns an error and promises nothing
 * about the fill. The fix waits again, for the fill alone.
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

    cl_event events[2] = {user_event(), fill(first, data, NULL)}; /* HERE */
    CHECK(clSetUserEventStatus(events[0], -1));
    if (clWaitForEvents(2, events) != CL_SUCCESS && !racy)
        CHECK(clWaitForEvents(1, &events[1]));
    blocking_read(second, data, NULL); /* HERE */
    return case_end();
}
