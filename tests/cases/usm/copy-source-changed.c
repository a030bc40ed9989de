/* The host changes the plain array that a pending USM copy reads. The fix changes a host USM block
 * that no pending command reads.
 *
 * expect: host-memory-race error
 * stand-in: only
 */
#include "steps.h"

static char staging[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_int status;
    char *block = device_usm(SIZE), *host = LOAD(clHostMemAllocINTEL)(context, NULL, SIZE, 0, &status);
    CHECK(status);
    cl_event gate = user_event();

    CHECK(LOAD(clEnqueueMemcpyINTEL)(queue, CL_FALSE, block, staging, SIZE, 1, &gate, NULL)); /* HERE */
    memset(racy ? staging : host, 1, SIZE);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return case_end();
}
