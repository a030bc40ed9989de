/* An SVM copy that should drain its queue does not block. In the fix it does, which completes the
 * fill before it.
 *
 * expect: memory-race error
 */
#include "steps.h"

static char result[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    char *block = coarse_svm(SIZE), *other = coarse_svm(SIZE);

    fill_svm(first, block, SIZE, NULL); /* HERE */
    CHECK(clEnqueueSVMMemcpy(first, !racy, result, other, SIZE, 0, NULL, NULL));
    CHECK(clEnqueueSVMMemcpy(second, CL_TRUE, coarse_svm(SIZE), block, SIZE, 0, NULL, NULL)); /* HERE */
    return case_end();
}
