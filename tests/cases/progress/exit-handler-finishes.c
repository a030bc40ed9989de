/* An exit handler releases the queue, which does not wait. In the fix it finishes the queue first, and a
 * last unmap needs no wait.
 *
 * expect: pending-at-exit warning
 * stand-in: only
 */
#include "steps.h"

static cl_command_queue queue;
static cl_mem mapped;
static void *view;

static void shut_down(void)
{
    if (!racy)
        clFinish(queue);
    unmap(queue, mapped, view);
    clReleaseCommandQueue(queue);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    queue = case_queue(IN_ORDER);
    mapped = case_buffer(SIZE);
    view = blocking_map(queue, mapped, CL_MAP_READ, 0, SIZE);
    atexit(shut_down);

    fill(queue, case_buffer(SIZE), NULL); /* HERE */
    return 0;
}
