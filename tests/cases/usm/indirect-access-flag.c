/* A kernel that may use every device allocation writes through a loaded pointer while another queue
 * fills one of them. The fix fills a host allocation, which the flag does not cover.
 *
 * expect: memory-race warning
 * level: fast
 * stand-in: only
 */
#include "steps.h"

static const char *source = "kernel void poke(ulong address) { *(global int *)address = 1; }";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_int status;
    cl_bool yes = CL_TRUE;
    char *block = device_usm(SIZE), *host = LOAD(clHostMemAllocINTEL)(context, NULL, SIZE, 0, &status);
    CHECK(status);
    cl_kernel poke = case_kernel(case_program(source, ""), "poke");
    cl_ulong address = (cl_ulong)block;
    CHECK(clSetKernelArg(poke, 0, sizeof address, &address));
    CHECK(clSetKernelExecInfo(poke, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));

    launch(first, poke, 1, NULL); /* HERE */
    fill_usm(second, racy ? block : host, SIZE, NULL); /* HERE */
    return case_end();
}
