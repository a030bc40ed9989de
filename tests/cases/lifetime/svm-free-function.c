/* An enqueued free calls the program's function, which frees the block and also a second one that
 * another queue is filling. In the fix the free waits for that fill, and so does the function's
 * body.
 *
 * expect: use-after-release error
 */
#include "steps.h"

static void CL_CALLBACK dispose(cl_command_queue queue, cl_uint count, void **blocks, void *second_block)
{
    (void)queue, (void)count;
    clSVMFree(context, blocks[0]);
    clSVMFree(context, second_block); /* HERE */
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    void *block = coarse_svm(SIZE), *second_block = coarse_svm(SIZE);

    cl_event filled = fill_svm(first, second_block, SIZE, NULL); /* HERE */
    CHECK(clFlush(first));
    usleep(100000); /* lets the driver survive */
    cl_event after = racy ? NULL : filled;
    CHECK(clEnqueueSVMFree(second, 1, &block, dispose, second_block, AFTER(after), NULL));
    CHECK(clFinish(second));
    return case_end();
}
