/* Two threads set an SVM argument of one kernel. In the fix each clones it, at the same time, and
 * sets its clone.
 *
 * expect: kernel-arg-race warning
 * needs: host-hooks
 * stand-in: only
 */
#include "steps.h"

static atomic_bool busy;
static cl_kernel original;

static void *worker(void *unused)
{
    cl_int status = CL_SUCCESS;
    cl_kernel own = racy ? original : clCloneKernel(original, &status);
    CHECK(status);
    by_luck_enter(&busy);
    CHECK(clSetKernelArgSVMPointer(own, 0, coarse_svm(SIZE))); /* HERE */
    by_luck_leave(&busy);
    return unused;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    original = bump_kernel();
    on_two_threads(worker);
    return case_end();
}
