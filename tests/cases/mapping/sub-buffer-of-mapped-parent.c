/* A sub-buffer is filled while its parent is mapped. The fix fills it behind the unmap, with no
 * wait on the host.
 *
 * expect: mapped-access error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem whole = case_buffer(2 * SIZE), upper = sub_buffer(whole, SIZE, SIZE);

    void *view = blocking_map(queue, whole, CL_MAP_READ, 0, 2 * SIZE); /* HERE */
    if (racy)
        fill(queue, upper, NULL); /* HERE */
    unmap(queue, whole, view);
    fill(queue, upper, NULL);
    return case_end();
}
