/* Two threads set the argument of one kernel object and launch it, kept apart only by luck.
 * The fix gives each thread its own kernel object from the same program.
 *
 * expect: kernel-arg-race warning
 * needs: host-hooks
 */
#include "steps.h"

static const char *source = "kernel void bump(global int *a) { a[get_global_id(0)] += 1; }";
static cl_program program;
static cl_kernel shared;
static atomic_bool launched;

static void *worker(void *id)
{
    size_t n = 1024;
    cl_command_queue queue = case_queue(0);
    cl_mem data = case_buffer(n * sizeof(cl_int));
    cl_kernel bump = racy ? shared : case_kernel(program, "bump");
    if (id)
        by_luck_after(&launched);
    CHECK(clSetKernelArg(bump, 0, sizeof data, &data)); /* HERE */
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &n, NULL, 0, NULL, NULL));
    by_luck_reached(&launched);
    CHECK(clFinish(queue));
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    program = case_program(source, "");
    shared = case_kernel(program, "bump");
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, worker, (void *)i);
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
