/* A callback on a finished, unrelated event copies a buffer whose fill is pending. The fix finishes
 * the fill before it registers the callback, which then knows what the registering thread knew.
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
    cl_event unrelated = marker(second, NULL);
    CHECK(clFinish(second));

    fill(first, data, NULL); /* HERE */
    CHECK(racy ? clFlush(first) : clFinish(first));
    CHECK(clSetEventCallback(unrelated, CL_COMPLETE, fetch, second));
    sem_wait(&enqueued);
    return case_end();
}
