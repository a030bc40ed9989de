/* The last reference to an unset user event is released while a fill waits for it. The fix sets it
 * first.
 *
 * expect: deadlock error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_event gate = user_event();

    fill(queue, data, gate);
    if (!racy)
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
    case_may_hang();
    CHECK(clFinish(queue)); /* HERE */
    return case_end();
}
