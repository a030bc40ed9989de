/* A small write to another buffer is meant to drain an in-order queue, but does not block. The fix
 * makes it block, and then it is complete on return, and so is the fill before it.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE), other = case_buffer(SIZE);

    fill(first, data, NULL); /* HERE */
    CHECK(clEnqueueWriteBuffer(first, other, !racy, 0, sizeof one, &one, 0, NULL, NULL));
    blocking_read(second, data, NULL); /* HERE */
    return case_end();
}
