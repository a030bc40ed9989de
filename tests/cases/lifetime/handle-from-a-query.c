/* A queue is flushed after its last release; a held command keeps the driver from crashing. The fix
 * first asks the command's event for the queue and retains it again.
 *
 * expect: use-after-release error
 * also: release-before-user-event warning
 * fixed-gives: release-before-user-event warning
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_event gate = user_event();
    cl_event filled = fill(queue, case_buffer(SIZE), gate);

    CHECK(clReleaseCommandQueue(queue)); /* HERE */
    if (!racy) {
        CHECK(clGetEventInfo(filled, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL));
        clRetainCommandQueue(queue);
    }
    clFlush(queue); /* HERE */
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &filled));
    return 0;
}
