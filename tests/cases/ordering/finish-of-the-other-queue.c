/* clFinish is called on the queue that will read, not on the one that fills. In the fix a marker on
 * the reading queue waits for the fill, so the same clFinish covers it for a third queue.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    cl_event filled = fill(first, data, NULL); /* HERE */
    CHECK(clFlush(first));
    marker(second, racy ? NULL : filled);
    CHECK(clFinish(second));
    blocking_read(case_queue(IN_ORDER), data, NULL); /* HERE */
    return case_end();
}
