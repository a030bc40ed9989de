/* A block stays mapped while a command fills it. That is a fault for coarse-grained SVM; the fix
 * uses fine-grained SVM, where a map only orders, here for a second queue.
 *
 * expect: mapped-access error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    char *block = racy ? coarse_svm(SIZE) : fine_svm(SIZE);

    fill_svm(first, block, SIZE, NULL);
    CHECK(clEnqueueSVMMap(first, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, block, SIZE, 0, NULL, NULL)); /* HERE */
    fill_svm(second, block, SIZE, NULL); /* HERE */
    CHECK(clFinish(second));
    CHECK(clEnqueueSVMUnmap(first, block, 0, NULL, NULL));
    return case_end();
}
