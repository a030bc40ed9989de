/* A copy is enqueued from a callback for CL_SUBMITTED, which says nothing about the fill's end even
 * when it comes late. The fix registers for CL_COMPLETE.
 *
 * expect: memory-race error
 * stand-in: also
 */
#include "steps.h"
#include <semaphore.h>

static sem_t enqueued;
static cl_mem data, to;

static void CL_CALLBACK fetch(cl_event event, cl_int status, void *queue)
{
    (void)event, (void)status;
    copy(queue, data, to, NULL); /* HERE */
    CHECK(clFlush(queue));
    sem_post(&enqueued);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    data = case_buffer(SIZE);
    to = case_buffer(SIZE);
    sem_init(&enqueued, 0, 0);
    cl_event gate = user_event();

    cl_event filled = fill(first, data, gate); /* HERE */
    CHECK(clSetEventCallback(filled, racy ? CL_SUBMITTED : CL_COMPLETE, fetch, second));
    CHECK(clFlush(first));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    sem_wait(&enqueued);
    return case_end();
}
