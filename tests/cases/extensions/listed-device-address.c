/* A kernel writes through an address that it loads, and another queue fills the buffer that its list
 * names. The fix fills another.
 *
 * expect: memory-race warning
 * stand-in: only
 */
#include "device_address.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in();
    cl_ulong address, unlisted_address;
    cl_mem listed = buffer_with_address(SIZE, &address), unlisted = buffer_with_address(SIZE, &unlisted_address);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_kernel chase = case_kernel(case_program("kernel void chase(global ulong *at) { *(global int *)*at = 1; }", ""), "chase");
    set_buffer(chase, 0, buffer_with(CL_MEM_COPY_HOST_PTR, sizeof address, &address));
    CHECK(clSetKernelExecInfo(chase, EXEC_INFO_DEVICE_PTRS, sizeof address, &address));

    launch(first, chase, 1, NULL); /* HERE */
    fill(second, racy ? listed : unlisted, NULL); /* HERE */
    return case_end();
}
