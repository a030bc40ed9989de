/* Every call on the shared kernel is locked, but the lock is dropped between set and launch, so
 * one thread launches with the other's buffer. The fix holds the lock across both calls.
 *
 * expect: kernel-arg-clobber error
 * needs: host-hooks
 */
#include "case.h"

static const char *source = "kernel void bump(global int *a) { a[get_global_id(0)] += 1; }";
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cl_command_queue queue;
static cl_kernel bump;

static void *worker(void *id)
{
    size_t n = 1024;
    cl_mem data = case_buffer(n * sizeof(cl_int));
    usleep(id ? 100000 : 0);
    pthread_mutex_lock(&lock);
    CHECK(clSetKernelArg(bump, 0, sizeof data, &data)); /* HERE */
    if (racy) {
        pthread_mutex_unlock(&lock);
        usleep(600000);
        pthread_mutex_lock(&lock);
    }
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &n, NULL, 0, NULL, NULL)); /* HERE */
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    queue = case_queue(0);
    bump = case_kernel(case_program(source, ""), "bump");
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, worker, (void *)i);
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    CHECK(clFinish(queue));
    return 0;
}
