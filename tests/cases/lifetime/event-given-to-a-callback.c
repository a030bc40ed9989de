/* An event is released once its callback is registered, and its status asked for afterwards. In the
 * fix only the callback asks, for which the handle is valid while it runs.
 *
 * expect: use-after-release error
 * stand-in: only
 */
#include "steps.h"

static void CL_CALLBACK inspect(cl_event event, cl_int status, void *unused)
{
    (void)unused;
    CHECK(status_of(event) != status);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver may have freed the event */
    cl_command_queue queue = case_queue(IN_ORDER);

    cl_event filled = fill(queue, case_buffer(SIZE), NULL);
    CHECK(clSetEventCallback(filled, CL_COMPLETE, inspect, NULL));
    CHECK(clReleaseEvent(filled)); /* HERE */
    CHECK(clFinish(queue));
    if (racy)
        status_of(filled); /* HERE */
    return case_end();
}
