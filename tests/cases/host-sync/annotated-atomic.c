/* The producer marks and raises an atomic flag while its fill is pending. The fix finishes the fill
 * first, and with the marks there is not even a warning.
 *
 * expect: memory-race error
 * needs: host-hooks
 */
#include "steps.h"
#include <clrace/annotate.h>

static atomic_bool ready;
static cl_mem data;

static void *producer(void *queue)
{
    fill(queue, data, NULL); /* HERE */
    CHECK(racy ? clFlush(queue) : clFinish(queue));
    clrace_happens_before(&ready);
    atomic_store(&ready, true);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    data = case_buffer(SIZE);

    pthread_t thread = start_thread(producer, first);
    while (!atomic_load(&ready))
        usleep(200);
    clrace_happens_after(&ready);
    blocking_read(second, data, NULL); /* HERE */
    pthread_join(thread, NULL);
    return case_end();
}
