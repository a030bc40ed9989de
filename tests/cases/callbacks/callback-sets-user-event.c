/* A callback opens the user event that holds a copy, but hangs on the command ahead of the fill. In
 * the fix the order runs from the fill through its callback and the user event to the copy.
 *
 * expect: memory-race error
 * needs: host-hooks
 * stand-in: also
 */
#include "steps.h"

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate)
{
    (void)event, (void)status;
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE), to = case_buffer(SIZE);
    cl_event gate = user_event();

    copy(second, data, to, gate); /* HERE */
    cl_event ahead = fill(first, case_buffer(SIZE), NULL);
    cl_event filled = fill(first, data, NULL); /* HERE */
    CHECK(clSetEventCallback(racy ? ahead : filled, CL_COMPLETE, open_gate, gate));
    /* To see the fill end before the callback runs would leave only a warning. */
    CHECK(clFlush(first) || clFinish(second));
    return case_end();
}
