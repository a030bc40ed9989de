/* A second thread happens to have waited for the fill, which tells the reading thread nothing. In
 * the fix the reader waits for the same event itself.
 *
 * expect: memory-race warning
 * needs: host-hooks
 */
#include "steps.h"

static atomic_bool waited;

static void *waiter(void *event)
{
    cl_event filled = event;
    CHECK(clWaitForEvents(1, &filled));
    by_luck_reached(&waited);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    cl_event filled = fill(first, data, NULL); /* HERE */
    pthread_t thread = start_thread(waiter, filled);
    by_luck_after(&waited);
    if (!racy)
        CHECK(clWaitForEvents(1, &filled));
    blocking_read(second, data, NULL); /* HERE */
    pthread_join(thread, NULL);
    return case_end();
}
