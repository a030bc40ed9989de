/* The array of a CL_MEM_USE_HOST_PTR buffer is changed after a command has written the buffer, and
 * another then reads it. The fix writes the buffer from its own array in between.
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
    fill_part(queue, data, 0, sizeof array, NULL);
    CHECK(clFinish(queue));
    array[100] = 5; /* HERE */
    if (!racy)
        CHECK(clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, sizeof array, (void *)array, 0, NULL, NULL));
    copy(queue, data, case_buffer(SIZE), NULL);
    return case_end();
}
