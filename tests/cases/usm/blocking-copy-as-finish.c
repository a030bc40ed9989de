/* A USM copy that should drain its queue does not block. In the fix it does, and the host and
 * shared blocks that it joins are free for the second queue too.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_int status;
    char *block = device_usm(SIZE), *host = LOAD(clHostMemAllocINTEL)(context, NULL, SIZE, 0, &status);
    CHECK(status);
    char *shared = LOAD(clSharedMemAllocINTEL)(context, device, NULL, SIZE, 0, &status);
    CHECK(status);

    fill_usm(first, block, SIZE, NULL); /* HERE */
    CHECK(LOAD(clEnqueueMemcpyINTEL)(first, !racy, host, shared, SIZE, 0, NULL, NULL));
    CHECK(LOAD(clEnqueueMemcpyINTEL)(second, CL_TRUE, shared, block, SIZE, 0, NULL, NULL)); /* HERE */
    return case_end();
}
