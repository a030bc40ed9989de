/* Two launches hand a value over, but the second does not acquire. If it does, they may be in order.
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
    char *data = coarse_svm(SIZE), *flag = coarse_svm(SIZE);

    launch(first, signal_kernel("produce", false, data, flag), 1, NULL); /* HERE */
    launch(second, signal_kernel("consume", racy, data, flag), 1, NULL); /* HERE */
    return case_end();
}
