/* The upper half of a buffer is filled while the lower is mapped for writing, which the letter
 * forbids. The fix makes the halves sibling sub-buffers.
 *
 * expect: mapped-access warning
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem whole = case_buffer(2 * SIZE);
    cl_mem lower = racy ? whole : sub_buffer(whole, 0, SIZE), upper = racy ? whole : sub_buffer(whole, SIZE, SIZE);

    void *view = blocking_map(queue, lower, CL_MAP_WRITE, 0, SIZE); /* HERE */
    fill_part(queue, upper, racy ? SIZE : 0, SIZE, NULL); /* HERE */
    unmap(queue, lower, view);
    return case_end();
}
