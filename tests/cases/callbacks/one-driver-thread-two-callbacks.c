/* The driver runs the callbacks of two fills on one thread, the wanted one first, and the other
 * callback copies the buffer. The fix chains the fills, so that the second callback follows both.
 *
 * expect: memory-race warning
 * stand-in: only
 */
#include "steps.h"

static cl_mem data, to;

static void CL_CALLBACK ignore(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
}

static void CL_CALLBACK fetch(cl_event event, cl_int status, void *queue)
{
    (void)event, (void)status;
    copy(queue, data, to, NULL); /* HERE */
    CHECK(clFlush(queue));
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* it runs both callbacks inside the flush */
    cl_command_queue first = case_queue(OUT_OF_ORDER), second = case_queue(IN_ORDER);
    data = case_buffer(SIZE);
    to = case_buffer(SIZE);

    cl_event wanted = fill(first, data, NULL); /* HERE */
    cl_event other = fill(first, case_buffer(SIZE), racy ? NULL : wanted);
    CHECK(clSetEventCallback(wanted, CL_COMPLETE, ignore, NULL));
    CHECK(clSetEventCallback(other, CL_COMPLETE, fetch, second));
    CHECK(clFlush(first));
    return case_end();
}
