/* A kernel works on the upper half of a USM block while another queue fills across the middle. The
 * fix fills the lower half.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    char *block = device_usm(2 * SIZE);
    fill_usm(first, block, 2 * SIZE, NULL);
    CHECK(clFinish(first));
    cl_kernel bump = bump_kernel();
    CHECK(LOAD(clSetKernelArgMemPointerINTEL)(bump, 0, block + SIZE));

    launch(first, bump, ITEMS, NULL); /* HERE */
    fill_usm(second, block + (racy ? HALF : 0), SIZE, NULL); /* HERE */
    return case_end();
}
