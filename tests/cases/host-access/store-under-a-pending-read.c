/* A staging area gets its next contents while a read into it is still pending. The fix waits first.
 *
 * expect: host-memory-race error
 * needs: guards
 */
#include "steps.h"

static _Alignas(4096) volatile cl_int array[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = case_buffer(sizeof array);
    CHECK(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, sizeof array, (void *)array, 0, NULL, NULL)); /* HERE */
    if (!racy)
        CHECK(clFinish(queue));
    array[2000] = 1; /* HERE */
    CHECK(clFinish(queue)); /* HERE */
    return case_end();
}
