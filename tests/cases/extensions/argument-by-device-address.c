/* A kernel gets the second half of a buffer by its address, while another queue fills that half. The fix
 * fills the first.
 *
 * expect: memory-race error
 * stand-in: also
 */
#include "device_address.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_ulong address;
    cl_mem data = buffer_with_address(2 * SIZE, &address);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_kernel bump = bump_kernel();
    CHECK(LOAD(clSetKernelArgDevicePointerEXT)(bump, 0, address + SIZE));

    launch(first, bump, ITEMS, NULL); /* HERE */
    fill_part(second, data, racy ? SIZE : 0, SIZE, NULL); /* HERE */
    return case_end();
}
