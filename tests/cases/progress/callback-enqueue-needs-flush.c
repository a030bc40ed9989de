/* A callback enqueues a fill, and the host blocks on another queue for it. The fix flushes in the
 * callback.
 *
 * expect: missing-flush error
 * stand-in: also
 */
#include "steps.h"
#include <semaphore.h>

static sem_t enqueued;
static cl_event filled;
static cl_mem data;

static void CL_CALLBACK produce(cl_event event, cl_int status, void *queue)
{
    (void)event, (void)status;
    filled = fill(queue, data, NULL); /* HERE */
    if (!racy)
        CHECK(clFlush(queue));
    sem_post(&enqueued);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    data = case_buffer(SIZE);
    sem_init(&enqueued, 0, 0);

    CHECK(clSetEventCallback(marker(second, NULL), CL_COMPLETE, produce, first));
    CHECK(clFlush(second));
    sem_wait(&enqueued);
    case_may_hang();
    blocking_read(second, data, filled); /* HERE */
    return case_end();
}
