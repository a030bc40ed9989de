/* clEnqueueTask runs one work-item, which changes the first element while another queue fills it.
 * The fix fills all the rest.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_kernel bump = bump_kernel();
    set_buffer(bump, 0, data);

    CHECK(clEnqueueTask(first, bump, 0, NULL, NULL)); /* HERE */
    fill_part(second, data, racy ? 0 : sizeof one, SIZE - sizeof one, NULL); /* HERE */
    return case_end();
}
