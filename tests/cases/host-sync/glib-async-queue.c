/* A GLib thread passes a buffer through a GAsyncQueue while its fill is pending. The fix finishes
 * the fill before the push.
 *
 * expect: memory-race error
 * needs: host-hooks
 * uses: glib
 */
#include "steps.h"
#include <glib.h>

static GAsyncQueue *results;

static void *producer(void *queue)
{
    cl_mem data = case_buffer(SIZE);
    fill(queue, data, NULL); /* HERE */
    CHECK(racy ? clFlush(queue) : clFinish(queue));
    g_async_queue_push(results, data);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    results = g_async_queue_new();

    GThread *thread = g_thread_new("producer", producer, first);
    blocking_read(second, g_async_queue_pop(results), NULL); /* HERE */
    g_thread_join(thread);
    return case_end();
}
