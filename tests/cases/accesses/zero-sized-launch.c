/* A launch races with a fill. In the fix it has no work-items, so it touches nothing, but its event
 * still carries the order of its wait list.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* drivers before OpenCL 2.1 refuse an empty range */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_command_queue third = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE), other = case_buffer(SIZE);
    cl_kernel bump = bump_kernel();
    set_buffer(bump, 0, data);

    cl_event filled = fill(third, other, NULL);
    CHECK(clFlush(third));
    cl_event launched = launch(first, bump, racy ? ITEMS : 0, filled); /* HERE */
    CHECK(clFlush(first));
    fill(second, data, NULL); /* HERE */
    blocking_read(second, other, launched);
    return case_end();
}
