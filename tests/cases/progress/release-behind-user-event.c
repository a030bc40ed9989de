/* A buffer is released while its fill stands behind a command that waits for a user event. The fix sets
 * the event first, and need not wait.
 *
 * expect: release-before-user-event warning
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem scratch = case_buffer(SIZE), unused = case_buffer(SIZE);
    cl_event gate = user_event();

    marker(queue, gate);
    fill(queue, scratch, NULL); /* HERE */
    CHECK(clReleaseMemObject(unused));
    if (!racy)
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseMemObject(scratch)); /* HERE */
    if (racy)
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return case_end();
}
