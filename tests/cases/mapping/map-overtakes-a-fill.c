/* A buffer is mapped on one queue while another may still be filling it. In the fix the other queue
 * only copies from it, before, during or after the read mapping.
 *
 * expect: mapped-access error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE), other = case_buffer(SIZE);

    copy(first, racy ? other : data, racy ? data : other, NULL); /* HERE */
    CHECK(clFlush(first));
    unmap(second, data, blocking_map(second, data, CL_MAP_READ, 0, SIZE)); /* HERE */
    return case_end();
}
