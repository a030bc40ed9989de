/* A kernel writes through a pointer that it loads, to a block that only exec-info names, while
 * another queue fills that block. The fix fills a block that the kernel was not given.
 *
 * expect: memory-race error
 * needs: data
 */
#include "steps.h"

static const char *source = "kernel void poke(global ulong *table) { *(global int *)table[0] = 1; }";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    char *table = coarse_svm(SIZE), *named = coarse_svm(SIZE), *other = coarse_svm(SIZE);
    cl_kernel poke = case_kernel(case_program(source, ""), "poke");
    CHECK(clEnqueueSVMMemcpy(first, CL_TRUE, table, &named, sizeof named, 0, NULL, NULL));
    CHECK(clSetKernelArgSVMPointer(poke, 0, table));
    CHECK(clSetKernelExecInfo(poke, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof named, &named));

    launch(first, poke, 1, NULL); /* HERE */
    fill_svm(second, racy ? named : other, SIZE, NULL); /* HERE */
    return case_end();
}
