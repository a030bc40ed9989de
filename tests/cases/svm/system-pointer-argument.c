/* With system SVM a kernel updates a plain host array while another queue downloads into it. The
 * fix downloads into the part behind what the kernel touches.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

static _Alignas(128) char array[2 * SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_capability(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, "system SVM");
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_kernel bump = bump_kernel();
    CHECK(clSetKernelArgSVMPointer(bump, 0, array));

    launch(first, bump, ITEMS, NULL); /* HERE */
    CHECK(clEnqueueReadBuffer(second, data, CL_FALSE, 0, SIZE, array + (racy ? HALF : SIZE), 0, NULL, NULL)); /* HERE */
    return case_end();
}
