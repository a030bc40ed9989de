/* A copy within one buffer reads its second quarter and writes its third, while another queue reads
 * the third. The fix reads the source quarter, which the copy also only reads.
 *
 * expect: memory-race error
 */
#include "steps.h"

static char result[SIZE / 4];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    CHECK(clEnqueueCopyBuffer(first, data, data, SIZE / 4, HALF, SIZE / 4, 0, NULL, NULL)); /* HERE */
    CHECK(clEnqueueReadBuffer(second, data, CL_TRUE, racy ? HALF : SIZE / 4, sizeof result, result, 0, NULL, NULL)); /* HERE */
    return case_end();
}
