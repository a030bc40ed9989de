/* The consumer's mark names another address than the producer's, so nothing shows the hand-over of
 * a named buffer. In the fix the addresses agree.
 *
 * expect: memory-race warning
 * mentions: weights
 * needs: host-hooks
 */
#include "steps.h"
#include <clrace/annotate.h>

static atomic_bool flags[2];
static cl_mem data;

static void *producer(void *queue)
{
    fill_and_finish(queue, data); /* HERE */
    clrace_happens_before(&flags[0]);
    by_luck_reached(&flags[0]);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    data = case_buffer(SIZE);
    clrace_name(data, "weights");

    pthread_t thread = start_thread(producer, first);
    by_luck_after(&flags[0]);
    clrace_happens_after(&flags[racy]);
    blocking_read(second, data, NULL); /* HERE */
    pthread_join(thread, NULL);
    return case_end();
}
