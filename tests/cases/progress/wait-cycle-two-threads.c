/* Each of two threads waits for its queue before it sets the user event that holds the other's.
 * In the fix one of them sets the event first, which breaks the cycle.
 *
 * expect: deadlock warning
 */
#include "case.h"

enum { SIZE = 4096 };
static const cl_int one = 1;
static cl_event gates[2];

static void *watchdog(void *unused)
{
    (void)unused;
    sleep(1);
    _exit(0);
}

static void *worker(void *id)
{
    size_t me = (size_t)id;
    bool sets_first = !racy && me == 1;
    cl_command_queue queue = case_queue(0);
    cl_mem data = case_buffer(SIZE);
    CHECK(clEnqueueFillBuffer(queue, data, &one, sizeof one, 0, SIZE, 1, &gates[me], NULL));
    usleep(me ? 200000 : 0);
    if (sets_first)
        CHECK(clSetUserEventStatus(gates[1 - me], CL_COMPLETE));
    CHECK(clFinish(queue)); /* HERE */
    if (!sets_first)
        CHECK(clSetUserEventStatus(gates[1 - me], CL_COMPLETE));
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    for (size_t i = 0; i < 2; i++) {
        cl_int status;
        gates[i] = clCreateUserEvent(context, &status);
        CHECK(status);
    }
    pthread_t guard;
    if (racy)
        pthread_create(&guard, NULL, watchdog, NULL);
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, worker, (void *)i);
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
