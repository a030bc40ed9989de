/* A buffer that only a recorded launch names is released before the replay; a command buffer does
 * not retain it. The fix releases the kernel instead, which it does retain.
 *
 * expect: use-after-release error
 */
#include "batch.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver may have freed the buffer */
    cl_command_buffer_khr batch = batch_for(case_queue(IN_ORDER));
    cl_mem data = case_buffer(SIZE);
    cl_kernel bump = bump_kernel();
    set_buffer(bump, 0, data);
    record_launch(batch, bump);
    finalize(batch);

    CHECK(racy ? clReleaseMemObject(data) : clReleaseKernel(bump)); /* HERE */
    replay(batch, NULL); /* HERE */
    return case_end();
}
