/* An event is released before the enqueue that waits for it. The fix releases it just after, while
 * both commands are pending.
 *
 * expect: use-after-release error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver may have freed the event */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    cl_event filled = fill(first, data, NULL);
    if (racy)
        CHECK(clReleaseEvent(filled)); /* HERE */
    marker(second, filled); /* HERE */
    if (!racy)
        CHECK(clReleaseEvent(filled));
    return case_end();
}
