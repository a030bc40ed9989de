/* One thread sets a kernel's exec-info and another its USM argument. The fix joins the first thread
 * before the second call.
 *
 * expect: kernel-arg-race warning
 * needs: host-hooks
 * stand-in: only
 */
#include "steps.h"

static atomic_bool configured;

static void *configure(void *kernel)
{
    cl_bool yes = CL_TRUE;
    CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, sizeof yes, &yes)); /* HERE */
    by_luck_reached(&configured);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    char *block = device_usm(SIZE);
    cl_kernel bump = bump_kernel();

    pthread_t thread = start_thread(configure, bump);
    by_luck_after(&configured);
    if (!racy)
        pthread_join(thread, NULL);
    CHECK(LOAD(clSetKernelArgMemPointerINTEL)(bump, 0, block)); /* HERE */
    if (racy)
        pthread_join(thread, NULL);
    return case_end();
}
