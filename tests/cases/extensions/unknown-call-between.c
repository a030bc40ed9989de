/* An enqueue extension that no checker knows lies between a fill and a read, so their race is not
 * proven. The fix finishes the fill; it also waits for the unknown call's event and releases it.
 *
 * expect: memory-race warning
 * stand-in: only
 */
#include "steps.h"
#include "unknown.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    fill(first, data, NULL); /* HERE */
    cl_event unknown = enqueue_follow(second, case_queue(IN_ORDER));
    CHECK(racy ? clFlush(first) : clFinish(first));
    blocking_read(second, data, NULL); /* HERE */
    CHECK(clWaitForEvents(1, &unknown));
    CHECK(clReleaseEvent(unknown));
    return case_end();
}
