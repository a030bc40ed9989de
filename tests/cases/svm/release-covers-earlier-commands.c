/* A kernel's release also publishes the command before it, but not to the host through SVM without
 * CL_MEM_SVM_ATOMICS.
 *
 * expect: memory-race error
 * fixed-gives: memory-race warning
 * stand-in: only
 */
#include "signals.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem earlier = case_buffer(SIZE);
    cl_kernel produce = signal_kernel("produce", false, fine_svm(SIZE), svm_flag(racy ? 0 : CL_MEM_SVM_ATOMICS));

    fill(first, earlier, NULL); /* HERE */
    launch(first, produce, 1, NULL);
    fill(second, earlier, NULL); /* HERE */
    return case_end();
}
