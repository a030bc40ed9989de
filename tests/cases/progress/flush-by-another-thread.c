/* The queue that a blocking read depends on is flushed by a thread that starts only after the read.
 * In the fix it starts before, and may flush before or during the wait.
 *
 * expect: missing-flush error
 * needs: host-hooks
 */
#include "steps.h"

static void *flusher(void *queue)
{
    CHECK(clFlush(queue));
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    cl_event filled = fill(first, data, NULL); /* HERE */
    pthread_t thread = racy ? pthread_self() : start_thread(flusher, first);
    case_may_hang();
    blocking_read(second, data, filled); /* HERE */
    pthread_join(racy ? start_thread(flusher, first) : thread, NULL);
    return case_end();
}
