/* A write of two small slices races with a fill inside the second. The fix fills the gap between
 * the slices, which the write's hull covers but its rows do not.
 *
 * expect: memory-race error
 */
#include "steps.h"

enum { ROW = 64, SLICE = 1024 };
static char source[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    const size_t *at = AT(16, 1, 1), *box = AT(32, 2, 2), *zero = AT(0);

    CHECK(clEnqueueWriteBufferRect(first, data, CL_FALSE, at, zero, box, ROW, SLICE, 0, 0, source, 0, NULL, NULL)); /* HERE */
    size_t last_row = 2 * SLICE + 2 * ROW + 16;
    fill_part(second, data, racy ? last_row + 28 : SLICE + 3 * ROW, racy ? 4 : 512, NULL); /* HERE */
    return case_end();
}
