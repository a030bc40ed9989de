/* Two SVM copies on two queues end in overlapping parts of a plain host array. The fix makes the
 * parts adjacent; both copies still read the same block.
 *
 * expect: host-memory-race error
 * stand-in: also
 */
#include "steps.h"

static char result[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    char *block = coarse_svm(SIZE);

    CHECK(clEnqueueSVMMemcpy(first, CL_FALSE, result, block, HALF, 0, NULL, NULL)); /* HERE */
    CHECK(clEnqueueSVMMemcpy(second, CL_FALSE, result + HALF - racy, block, HALF, 0, NULL, NULL)); /* HERE */
    return case_end();
}
