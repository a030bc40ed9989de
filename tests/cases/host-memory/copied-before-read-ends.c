/* A buffer is created from the array that a pending read fills. The fix copies the part behind it.
 *
 * expect: host-memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    static char array[2 * SIZE];

    CHECK(clEnqueueReadBuffer(queue, case_buffer(SIZE), CL_FALSE, 0, SIZE, array, 0, NULL, NULL)); /* HERE */
    buffer_with(CL_MEM_COPY_HOST_PTR, SIZE, array + (racy ? HALF : SIZE));
    return case_end();
}
