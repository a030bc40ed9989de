/* The host reads the array of a CL_MEM_USE_HOST_PTR output while its kernel is pending. The fix
 * reads a part that the kernel leaves alone.
 *
 * expect: host-memory-race error
 * needs: guards
 * level: full
 */
#include "steps.h"

static _Alignas(4096) volatile cl_int array[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = buffer_with(CL_MEM_USE_HOST_PTR, sizeof array, (void *)array);
    cl_kernel bump = bump_kernel();
    set_buffer(bump, 0, data);
    launch(queue, bump, SIZE / 2, NULL); /* HERE */
    (void)array[racy ? 100 : SIZE - 100]; /* HERE */
    return case_end();
}
