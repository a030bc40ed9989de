/* A sub-buffer is filled while its parent is read across the sub-buffer's start. The fix reads the
 * parent at the same offsets as the fill names, which are other bytes.
 *
 * expect: memory-race error
 */
#include "steps.h"

static char result[64];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem whole = case_buffer(2 * SIZE), upper = sub_buffer(whole, SIZE, SIZE);

    fill(first, upper, NULL); /* HERE */
    CHECK(clEnqueueReadBuffer(second, whole, CL_TRUE, racy ? SIZE - 32 : 0, sizeof result, result, 0, NULL, NULL)); /* HERE */
    return case_end();
}
