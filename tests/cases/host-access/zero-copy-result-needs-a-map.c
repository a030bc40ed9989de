/* A result is read from the array of a CL_MEM_USE_HOST_PTR buffer after clFinish. The fix reads the
 * buffer into its own array, which brings that up to date as a map would.
 *
 * expect: mapped-access error
 * needs: guards
 */
#include "steps.h"

static _Alignas(4096) volatile cl_int array[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = buffer_with(CL_MEM_USE_HOST_PTR, sizeof array, (void *)array);
    fill_part(queue, data, 0, sizeof array, NULL); /* HERE */
    CHECK(clFinish(queue));
    if (!racy)
        CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof array, (void *)array, 0, NULL, NULL));
    (void)array[2000]; /* HERE */
    return case_end();
}
