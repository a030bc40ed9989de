/* A command buffer is remapped to a second queue, and its copy runs there while the first queue
 * fills the same buffer. The fix fills on the queue that the copy runs on.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "../command-buffers/batch.h"

typedef cl_command_buffer_khr remap_function(cl_command_buffer_khr, cl_bool, cl_uint, const cl_command_queue *, cl_uint,
                                             const void *, void *, cl_int *);

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in();
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_kernel bump = bump_kernel();
    set_buffer(bump, 0, data);
    cl_command_buffer_khr batch = batch_for(first);
    record_launch(batch, bump);
    finalize(batch);
    remap_function *remap = (remap_function *)clGetExtensionFunctionAddressForPlatform(platform, "clRemapCommandBufferKHR");

    replay(remap(batch, CL_FALSE, 1, &second, 0, NULL, NULL, NULL), NULL);
    fill(racy ? first : second, data, NULL); /* HERE */
    return case_end();
}
