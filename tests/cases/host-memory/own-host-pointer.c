/* A buffer is downloaded into the array behind a CL_MEM_USE_HOST_PTR buffer that another queue
 * copies from. The fix downloads that buffer into its own array, which is allowed, and then changes
 * the idle array.
 *
 * expect: host-memory-race error
 */
#include "steps.h"

static _Alignas(4096) char backing[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem wrapped = buffer_with(CL_MEM_USE_HOST_PTR, SIZE, backing), other = case_buffer(SIZE);

    copy(first, wrapped, case_buffer(SIZE), NULL); /* HERE */
    CHECK(racy ? clFlush(first) : clFinish(first));
    CHECK(clEnqueueReadBuffer(second, racy ? other : wrapped, CL_FALSE, 0, SIZE, backing, 0, NULL, NULL)); /* HERE */
    case_end();
    memset(backing, 1, SIZE);
    CHECK(clEnqueueWriteBuffer(second, wrapped, CL_FALSE, 0, SIZE, backing, 0, NULL, NULL));
    return case_end();
}
