/* The array behind a CL_MEM_USE_HOST_PTR buffer is freed as soon as the buffer is released, under a
 * pending copy. The fix frees it in the destructor callback, which follows every command that uses
 * the buffer.
 *
 * expect: host-memory-race error
 * also: release-before-user-event warning
 * fixed-gives: release-before-user-event warning
 * needs: host-hooks
 */
#include "steps.h"

static atomic_bool freed;

static void CL_CALLBACK dispose(cl_mem buffer, void *backing)
{
    (void)buffer;
    free(backing);
    by_luck_reached(&freed);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    char *backing = calloc(1, SIZE); /* small, so it stays readable after free */
    cl_mem from = buffer_with(CL_MEM_USE_HOST_PTR, SIZE, backing), to = case_buffer(SIZE);
    cl_event gate = user_event();
    if (!racy)
        CHECK(clSetMemObjectDestructorCallback(from, dispose, backing));

    CHECK(clEnqueueCopyBuffer(queue, from, to, 0, 0, SIZE, 1, &gate, NULL)); /* HERE */
    CHECK(clReleaseMemObject(from));
    if (racy)
        dispose(NULL, backing);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFlush(queue));
    for (int tries = 0; tries < 200 && !freed; tries++) /* some drivers destroy only in a later call */
        usleep(1000);
    return case_end();
}
