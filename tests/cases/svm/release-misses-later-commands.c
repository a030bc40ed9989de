/* A kernel's release says nothing of the command behind it. The fix waits for that command.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "signals.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem later = case_buffer(SIZE);

    launch(first, signal_kernel("produce", false, fine_svm(SIZE), svm_flag(CL_MEM_SVM_ATOMICS)), 1, NULL);
    cl_event filled = fill(first, later, NULL); /* HERE */
    fill(second, later, racy ? NULL : filled); /* HERE */
    return case_end();
}
