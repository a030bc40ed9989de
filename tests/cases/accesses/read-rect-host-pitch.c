/* Two queues gather their buffers into the left and right columns of one host matrix, and the
 * second starts a byte early. In the fix the rows interleave on the host and share no byte.
 *
 * expect: host-memory-race error
 */
#include "steps.h"

enum { ROW = 64, ROWS = 16, PITCH = 2 * ROW };
static char matrix[ROWS * PITCH];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem a = case_buffer(SIZE), b = case_buffer(SIZE);
    const size_t *zero = AT(0), *right = AT(racy ? ROW - 1 : ROW), *box = AT(ROW, ROWS, 1);

    CHECK(clEnqueueReadBufferRect(first, a, CL_FALSE, zero, zero, box, 0, 0, PITCH, 0, matrix, 0, NULL, NULL)); /* HERE */
    CHECK(clEnqueueReadBufferRect(second, b, CL_FALSE, zero, right, box, 0, 0, PITCH, 0, matrix, 0, NULL, NULL)); /* HERE */
    return case_end();
}
