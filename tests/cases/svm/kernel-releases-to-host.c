/* A kernel raises a flag, and the host then uses the kernel's data on another queue. A relaxed flag orders
 * nothing. The fix releases it; whether the host acquired it cannot be seen.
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
    char *data = fine_svm(SIZE);

    launch(first, signal_kernel("produce", racy, data, svm_flag(CL_MEM_SVM_ATOMICS)), 1, NULL); /* HERE */
    fill_svm(second, data, SIZE, NULL); /* HERE */
    return case_end();
}
