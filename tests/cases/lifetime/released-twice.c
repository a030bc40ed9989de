/* A kernel is released twice. In the fix it was retained once.
 *
 * expect: use-after-release error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver would free it twice */
    cl_kernel bump = bump_kernel();

    if (!racy)
        CHECK(clRetainKernel(bump));
    CHECK(clReleaseKernel(bump)); /* HERE */
    CHECK(clReleaseKernel(bump)); /* HERE */
    return case_end();
}
