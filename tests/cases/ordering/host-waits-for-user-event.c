/* A thread sets the user event that the main thread waits for while its fill is pending. The fix
 * finishes the fill first, and the event alone passes that on.
 *
 * expect: memory-race error
 * stand-in: also
 */
#include "steps.h"

static cl_event ready;
static cl_mem data;

static void *producer(void *queue)
{
    fill(queue, data, NULL); /* HERE */
    CHECK(racy ? clFlush(queue) : clFinish(queue));
    CHECK(clSetUserEventStatus(ready, CL_COMPLETE));
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    data = case_buffer(SIZE);
    ready = user_event();

    pthread_t thread = start_thread(producer, first);
    CHECK(clWaitForEvents(1, &ready));
    blocking_read(second, data, NULL); /* HERE */
    pthread_join(thread, NULL);
    return case_end();
}
