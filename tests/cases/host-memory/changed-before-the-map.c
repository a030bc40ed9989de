/* The host stores into the array behind a CL_MEM_USE_HOST_PTR buffer while a copy from that
 * buffer is pending, and only then waits, by mapping the buffer. The map may rewrite the array,
 * but is not what changed it. The fix maps first.
 *
 * expect: host-memory-race error
 */
#include "steps.h"

static _Alignas(SIZE) char backing[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem to = case_buffer(SIZE), from = buffer_with(CL_MEM_USE_HOST_PTR, SIZE, backing);

    CHECK(clEnqueueCopyBuffer(queue, from, to, 0, 0, SIZE, 0, NULL, NULL)); /* HERE */
    if (racy)
        memset(backing, 1, SIZE);
    void *view = blocking_map(queue, from, CL_MAP_WRITE, 0, SIZE);
    memset(view, 2, SIZE);
    unmap(queue, from, view);
    return case_end();
}
