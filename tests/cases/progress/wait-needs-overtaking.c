/* The host waits for a command behind a gated one on an out-of-order queue, which may keep the order, and
 * opens the gate only afterwards. In the fix the awaited command comes first.
 *
 * expect: deadlock warning
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(OUT_OF_ORDER);
    cl_event gate = user_event(), early = fill(queue, case_buffer(SIZE), NULL);

    fill(queue, case_buffer(SIZE), gate); /* HERE */
    cl_event late = fill(queue, case_buffer(SIZE), NULL);
    CHECK(clWaitForEvents(1, racy ? &late : &early)); /* HERE */
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return case_end();
}
