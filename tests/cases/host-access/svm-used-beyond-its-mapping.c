/* Half of a coarse-grained block is mapped, and the host writes the other half. The fix stays
 * within the mapping.
 *
 * expect: mapped-access error
 * mentions: clEnqueueSVMMap
 * needs: guards
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    enum { PART = 4 * SIZE };
    volatile char *block = coarse_svm(2 * PART);
    CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, (char *)block, PART, 0, NULL, NULL));
    block[racy ? PART + PART / 2 : PART - 1] = 1; /* HERE */
    CHECK(clEnqueueSVMUnmap(queue, (char *)block, 0, NULL, NULL));
    return case_end();
}
