/* Two threads each fill a buffer, meet at a barrier and read the other's. The fix finishes the
 * fills before the barrier, and meets again before the next round.
 *
 * expect: memory-race error
 * needs: host-hooks
 */
#include "steps.h"

static pthread_barrier_t meeting;
static atomic_int arrivals;
static cl_mem data[2];

static void *worker(void *queue)
{
    int me = atomic_fetch_add(&arrivals, 1);
    for (int round = 0; round < (racy ? 1 : 5); round++) {
        fill(queue, data[me], NULL); /* HERE */
        CHECK(racy ? clFlush(queue) : clFinish(queue));
        pthread_barrier_wait(&meeting);
        copy(queue, data[1 - me], case_buffer(SIZE), NULL); /* HERE */
        CHECK(racy ? clFlush(queue) : clFinish(queue));
        pthread_barrier_wait(&meeting);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    data[0] = case_buffer(SIZE);
    data[1] = case_buffer(SIZE);
    pthread_barrier_init(&meeting, NULL, 2);
    on_two_threads(worker);
    return case_end();
}
