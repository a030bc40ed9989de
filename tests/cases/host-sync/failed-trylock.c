/* A thread goes on to read although its trylock failed. The fix tries until it has the spin lock,
 * which orders as a blocking lock does.
 *
 * expect: memory-race warning
 * needs: host-hooks
 */
#include "steps.h"

static pthread_spinlock_t lock;
static atomic_bool filled, tried;
static cl_mem data;

static void *producer(void *queue)
{
    pthread_spin_lock(&lock);
    fill_and_finish(queue, data); /* HERE */
    pthread_spin_unlock(&lock);
    pthread_spin_lock(&lock);
    by_luck_reached(&filled);
    by_luck_after(&tried);
    pthread_spin_unlock(&lock);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    data = case_buffer(SIZE);
    pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);

    pthread_t thread = start_thread(producer, first);
    by_luck_after(&filled);
    int busy = pthread_spin_trylock(&lock);
    by_luck_reached(&tried);
    while (busy && !racy)
        busy = pthread_spin_trylock(&lock);
    blocking_read(second, data, NULL); /* HERE */
    pthread_join(thread, NULL);
    return case_end();
}
