/* The host gives up on a read and frees its destination. The fix first terminates the context, which
 * ends every command.
 *
 * expect: host-memory-race error
 * needs: host-hooks
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in();
    cl_command_queue queue = case_queue(IN_ORDER);
    char *result = malloc(SIZE);
    CHECK(clEnqueueReadBuffer(queue, case_buffer(SIZE), CL_FALSE, 0, SIZE, result, 0, NULL, NULL)); /* HERE */
    if (!racy)
        CHECK(LOAD(clTerminateContextKHR)(context));
    free(result);
    return racy ? case_end() : 0;
}
