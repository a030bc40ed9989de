/* A callback finishes an idle queue, which returns here but is undefined. The fix flushes it, and
 * the thread that ran the callback inside its own call then finishes it.
 *
 * expect: deadlock error
 * stand-in: only
 */
#include "steps.h"

static atomic_bool drained;

static void CL_CALLBACK drain(cl_event event, cl_int status, void *queue)
{
    (void)event, (void)status;
    CHECK(racy ? clFinish(queue) : clFlush(queue)); /* HERE */
    by_luck_reached(&drained);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);

    CHECK(clSetEventCallback(marker(first, NULL), CL_COMPLETE, drain, second));
    case_may_hang();
    CHECK(clFlush(first));
    by_luck_after(&drained);
    return case_end();
}
