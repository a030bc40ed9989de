/* A buffer whose contents a mapping has discarded is read by a command. In the fix the mapping is
 * for reading.
 *
 * expect: mapped-access error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    void *view = blocking_map(queue, data, racy ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, 0, SIZE); /* HERE */
    blocking_read(queue, data, NULL); /* HERE */
    unmap(queue, data, view);
    return case_end();
}
