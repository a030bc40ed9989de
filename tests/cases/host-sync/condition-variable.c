/* A thread signals a condition variable while its fill is pending. The fix finishes the fill first,
 * and the mutex that the timed wait takes again passes that on.
 *
 * expect: memory-race error
 * needs: host-hooks
 */
#include "steps.h"
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool ready;
static cl_mem data;

static void *producer(void *queue)
{
    pthread_mutex_lock(&lock);
    fill(queue, data, NULL); /* HERE */
    CHECK(racy ? clFlush(queue) : clFinish(queue));
    ready = true;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    data = case_buffer(SIZE);

    pthread_mutex_lock(&lock);
    pthread_t thread = start_thread(producer, first);
    while (!ready)
        pthread_cond_timedwait(&changed, &lock, &(struct timespec){.tv_sec = time(NULL) + 60});
    pthread_mutex_unlock(&lock);
    blocking_read(second, data, NULL); /* HERE */
    pthread_join(thread, NULL);
    return case_end();
}
