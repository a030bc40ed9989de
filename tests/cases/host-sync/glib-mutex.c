/* A GMutex, which is a bare futex, orders two threads' enqueue calls but not their fills. The fix
 * finishes inside the lock.
 *
 * expect: memory-race error
 * needs: host-hooks
 * uses: glib
 */
#include "steps.h"
#include <glib.h>

static GMutex lock;
static cl_mem data;

static void *worker(void *queue)
{
    g_mutex_lock(&lock);
    fill(queue, data, NULL); /* HERE */
    CHECK(racy ? clFlush(queue) : clFinish(queue));
    g_mutex_unlock(&lock);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    data = case_buffer(SIZE);
    on_two_threads(worker);
    return case_end();
}
