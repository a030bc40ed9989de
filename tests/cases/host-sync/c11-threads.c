/* Two C11 threads fill a buffer under a C11 mutex and leave the fills pending. The fix finishes
 * inside the lock; thrd_create and thrd_join order the main thread's reads.
 *
 * expect: memory-race error
 * needs: host-hooks
 */
#include "steps.h"
#include <threads.h>

static mtx_t lock;
static cl_mem data;

static int worker(void *queue)
{
    mtx_lock(&lock);
    fill(queue, data, NULL); /* HERE */
    CHECK(racy ? clFlush(queue) : clFinish(queue));
    return mtx_unlock(&lock);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue own = case_queue(IN_ORDER);
    data = case_buffer(SIZE);
    mtx_init(&lock, mtx_plain);
    blocking_read(own, data, NULL);

    thrd_t threads[2];
    for (int i = 0; i < 2; i++)
        thrd_create(&threads[i], worker, case_queue(IN_ORDER));
    for (int i = 0; i < 2; i++)
        thrd_join(threads[i], NULL);
    blocking_read(own, data, NULL);
    return case_end();
}
