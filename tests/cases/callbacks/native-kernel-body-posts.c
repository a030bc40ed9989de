/* The body of a native kernel wakes the main thread, but is enqueued ahead of the fill. Behind the
 * fill, as in the fix, the body follows it and passes that on.
 *
 * expect: memory-race error
 * needs: host-hooks
 */
#include "steps.h"
#include <semaphore.h>

static sem_t reached;

static void CL_CALLBACK wake(void *unused)
{
    (void)unused;
    sem_post(&reached);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_capability(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL, "native kernels");
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_int arguments = 0;
    sem_init(&reached, 0, 0);

    if (racy)
        CHECK(clEnqueueNativeKernel(first, wake, &arguments, sizeof arguments, 0, NULL, NULL, 0, NULL, NULL));
    fill(first, data, NULL); /* HERE */
    if (!racy)
        CHECK(clEnqueueNativeKernel(first, wake, &arguments, sizeof arguments, 0, NULL, NULL, 0, NULL, NULL));
    arguments = 1; /* the call has copied them */
    CHECK(clFlush(first));
    sem_wait(&reached);
    blocking_read(second, data, NULL); /* HERE */
    return case_end();
}
