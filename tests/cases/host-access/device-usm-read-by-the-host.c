/* The host reads device USM, which happens to work where the device is the processor. The fix
 * copies it out.
 *
 * expect: mapped-access error
 * mentions: clEnqueueMemcpyINTEL
 * needs: guards
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    static char copied[4 * SIZE];
    char *block = device_usm(sizeof copied);
    fill_usm(queue, block, sizeof copied, NULL);
    CHECK(LOAD(clEnqueueMemcpyINTEL)(queue, CL_TRUE, copied, block, SIZE, 0, NULL, NULL));
    (void)*(volatile char *)((racy ? block : copied) + 2 * SIZE); /* HERE */
    return case_end();
}
