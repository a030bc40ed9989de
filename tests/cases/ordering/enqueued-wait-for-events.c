/* clEnqueueWaitForEvents comes after the copy that it should hold. In the fix it comes first, and
 * holds the later commands of an out-of-order queue although it has no event.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* PoCL exits on this call */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(OUT_OF_ORDER);
    cl_mem data = case_buffer(SIZE), to = case_buffer(SIZE);

    cl_event filled = fill(first, data, NULL); /* HERE */
    CHECK(clFlush(first));
    if (!racy)
        CHECK(clEnqueueWaitForEvents(second, 1, &filled));
    copy(second, data, to, NULL); /* HERE */
    CHECK(clEnqueueWaitForEvents(second, 1, &filled));
    return case_end();
}
