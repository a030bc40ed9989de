/* The host sleeps on a semaphore that a command's callback posts, and nothing has flushed the command. An
 * eager driver runs it anyway; on the stand-in driver the run hangs. The fix flushes.
 *
 * expect: missing-flush warning
 * needs: host-hooks
 * stand-in: also
 */
#include "steps.h"

#include <semaphore.h>

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore)
{
    (void)event, (void)status;
    sem_post(semaphore);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    sem_t done;
    sem_init(&done, 0, 0);

    cl_event filled = fill(queue, case_buffer(SIZE), NULL); /* HERE */
    CHECK(clSetEventCallback(filled, CL_COMPLETE, post, &done));
    if (!racy)
        CHECK(clFlush(queue));
    case_may_hang();
    sem_wait(&done);
    return case_end();
}
