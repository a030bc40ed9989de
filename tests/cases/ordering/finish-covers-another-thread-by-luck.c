/* clFinish on a shared queue covers another thread's fill only because that was enqueued in time.
 * The fix joins the thread before the clFinish.
 *
 * expect: memory-race warning
 * needs: host-hooks
 */
#include "steps.h"

static atomic_bool enqueued;
static cl_mem data;

static void *producer(void *queue)
{
    fill(queue, data, NULL); /* HERE */
    by_luck_reached(&enqueued);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    data = case_buffer(SIZE);

    pthread_t thread = start_thread(producer, first);
    by_luck_after(&enqueued);
    if (!racy)
        pthread_join(thread, NULL);
    CHECK(clFinish(first));
    blocking_read(second, data, NULL); /* HERE */
    if (racy)
        pthread_join(thread, NULL);
    return case_end();
}
