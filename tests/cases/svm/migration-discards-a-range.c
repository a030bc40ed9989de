/* Half of an SVM block is migrated with its contents discarded while another queue copies from that
 * half. In the fix the copy reads the other half.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

static char result[HALF];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* not every driver with SVM has this call */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    const char *block = coarse_svm(SIZE);
    const void *upper = block + HALF;
    size_t size = HALF;

    CHECK(clEnqueueSVMMigrateMem(first, 1, &upper, &size, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL)); /* HERE */
    CHECK(clEnqueueSVMMemcpy(second, CL_TRUE, result, racy ? upper : block, HALF, 0, NULL, NULL)); /* HERE */
    return case_end();
}
