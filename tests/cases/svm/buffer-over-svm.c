/* A buffer made over an SVM block is filled while another queue fills the same bytes through the
 * pointer. The fix fills the half of the block behind the buffer.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    char *block = fine_svm(2 * SIZE);
    cl_mem view = buffer_with(CL_MEM_USE_HOST_PTR, SIZE, block);

    fill(first, view, NULL); /* HERE */
    fill_svm(second, block + (racy ? HALF : SIZE), SIZE, NULL); /* HERE */
    return case_end();
}
