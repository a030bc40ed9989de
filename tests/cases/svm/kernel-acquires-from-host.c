/* A kernel is enqueued ahead of the fill that it reads, and the host raises its flag when that is done.
 * Only an acquire makes that an order.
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
    atomic_int *flag = svm_flag(CL_MEM_SVM_ATOMICS);

    launch(first, signal_kernel("consume", racy, data, flag), 1, NULL); /* HERE */
    fill_svm(second, data, SIZE, NULL); /* HERE */
    CHECK(clFinish(second));
    atomic_store_explicit(flag, 1, memory_order_release);
    return case_end();
}
