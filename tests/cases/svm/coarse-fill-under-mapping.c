/* A coarse-grained block is filled while it is mapped for writing. The fix enqueues the unmap
 * first.
 *
 * expect: mapped-access error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    char *block = coarse_svm(SIZE);

    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, block, SIZE, 0, NULL, NULL)); /* HERE */
    memset(block, 2, SIZE);
    if (racy)
        fill_svm(queue, block, SIZE, NULL); /* HERE */
    CHECK(clEnqueueSVMUnmap(queue, block, 0, NULL, NULL));
    fill_svm(queue, block, SIZE, NULL);
    return case_end();
}
