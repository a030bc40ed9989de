/* An SVM block is freed between clSetKernelArgSVMPointer, which does not retain it, and the launch.
 * The fix sets a new block, which may well have the old one's address.
 *
 * expect: use-after-release error
 * stand-in: only
 */
#include "steps.h"

static char *filled_block(cl_command_queue queue)
{
    char *block = coarse_svm(SIZE);
    fill_svm(queue, block, SIZE, NULL);
    CHECK(clFinish(queue));
    return block;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver would run the kernel on freed memory */
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_kernel bump = bump_kernel();
    char *block = filled_block(queue);

    CHECK(clSetKernelArgSVMPointer(bump, 0, block));
    clSVMFree(context, block); /* HERE */
    if (!racy)
        CHECK(clSetKernelArgSVMPointer(bump, 0, filled_block(queue)));
    launch(queue, bump, ITEMS, NULL); /* HERE */
    return case_end();
}
