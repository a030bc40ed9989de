/* An SVM block is freed by a command on one queue while another may still be filling it. The fix
 * makes the free wait for the fill, and reuses the pointer array at once.
 *
 * expect: use-after-release error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    void *blocks[1] = {coarse_svm(SIZE)};

    cl_event filled = fill_svm(first, blocks[0], SIZE, NULL); /* HERE */
    CHECK(clFlush(first));
    usleep(100000); /* lets the driver survive */
    cl_event after = racy ? NULL : filled;
    CHECK(clEnqueueSVMFree(second, 1, blocks, NULL, NULL, AFTER(after), NULL)); /* HERE */
    blocks[0] = NULL;
    return case_end();
}
