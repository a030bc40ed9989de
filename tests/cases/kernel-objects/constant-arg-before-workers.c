/* The main thread sets the common input, without the workers' lock, after starting them. The
 * fix sets it only before they start; launching with an argument set by another thread is then
 * fine.
 *
 * expect: kernel-arg-race warning
 * needs: host-hooks
 */
#include "steps.h"

static const char *source =
    "kernel void copy(global const int *in, global int *out)"
    "{ out[get_global_id(0)] = in[get_global_id(0)]; }";
static const size_t n = 1024;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool configured;
static cl_kernel transfer;

static void *worker(void *queue)
{
    cl_mem out = case_buffer(n * sizeof(cl_int));
    by_luck_after(&configured);
    pthread_mutex_lock(&lock);
    CHECK(clSetKernelArg(transfer, 1, sizeof out, &out));
    CHECK(clEnqueueNDRangeKernel(queue, transfer, 1, NULL, &n, NULL, 0, NULL, NULL));
    pthread_mutex_unlock(&lock);
    CHECK(clFinish(queue));
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_mem in = case_buffer(n * sizeof(cl_int)), newer = case_buffer(n * sizeof(cl_int));
    transfer = case_kernel(case_program(source, ""), "copy");
    CHECK(clSetKernelArg(transfer, 0, sizeof in, &in));

    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, worker, case_queue(0));
    if (racy)
        CHECK(clSetKernelArg(transfer, 0, sizeof newer, &newer)); /* HERE */
    by_luck_reached(&configured);
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
