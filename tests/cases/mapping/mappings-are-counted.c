/* A buffer is mapped twice for reading, perhaps at one address, and filled after one unmap. The fix
 * fills it after both.
 *
 * expect: mapped-access error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    void *views[2];
    for (int i = 0; i < 2; i++)
        views[i] = blocking_map(queue, data, CL_MAP_READ, 0, SIZE); /* HERE */
    unmap(queue, data, views[0]);
    if (racy)
        fill(queue, data, NULL); /* HERE */
    unmap(queue, data, views[1]);
    fill(queue, data, NULL);
    return case_end();
}
