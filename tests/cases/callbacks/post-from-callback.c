/* A callback wakes the main thread through a semaphore, but hangs on the command ahead of the fill.
 * On the fill itself it passes the completion on, although the driver is on its stack.
 *
 * expect: memory-race error
 * needs: host-hooks
 * stand-in: also
 */
#include "steps.h"
#include <semaphore.h>

static void CL_CALLBACK wake(cl_event event, cl_int status, void *semaphore)
{
    (void)event, (void)status;
    sem_post(semaphore);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    static sem_t done;
    sem_init(&done, 0, 0);
    cl_event gate = user_event();

    cl_event ahead = marker(first, gate);
    cl_event filled = fill(first, data, NULL); /* HERE */
    CHECK(clSetEventCallback(racy ? ahead : filled, CL_COMPLETE, wake, &done));
    CHECK(clFlush(first));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    sem_wait(&done);
    blocking_read(second, data, NULL); /* HERE */
    return case_end();
}
