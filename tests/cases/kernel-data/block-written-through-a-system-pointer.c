/* A kernel adds to a new SVM block. The fix first sets it through a pointer in a buffer, which a
 * device with system SVM may follow without being told of the block.
 *
 * expect: uninitialized-read error
 * needs: data
 */
#include "steps.h"

static const char *source = "kernel void set(global const ulong *at) { ((global int *)*at)[get_global_id(0)] = 0; }";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_capability(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, "system SVM");
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_kernel set = case_kernel(case_program(source, ""), "set"), bump = bump_kernel();
    char *block = coarse_svm(SIZE);
    set_buffer(set, 0, buffer_with(CL_MEM_COPY_HOST_PTR, sizeof block, &block));
    if (!racy)
        launch(queue, set, ITEMS, NULL);
    CHECK(clSetKernelArgSVMPointer(bump, 0, block));
    launch(queue, bump, ITEMS, NULL); /* HERE */
    return case_end();
}
