/* Two threads fill and finish one buffer, each under a mutex of its own. In the fix they take the
 * same one.
 *
 * expect: memory-race warning
 * needs: host-hooks
 */
#include "steps.h"

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static atomic_int arrivals;
static atomic_bool busy;
static cl_mem data;

static void *worker(void *queue)
{
    pthread_mutex_t *lock = &locks[racy ? atomic_fetch_add(&arrivals, 1) : 0];
    pthread_mutex_lock(lock);
    by_luck_enter(&busy);
    fill_and_finish(queue, data); /* HERE */
    by_luck_leave(&busy);
    pthread_mutex_unlock(lock);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    data = case_buffer(SIZE);
    on_two_threads(worker);
    return case_end();
}
