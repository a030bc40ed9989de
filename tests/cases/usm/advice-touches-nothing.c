/* A USM block is migrated while another queue fills it. The fix only gives advice, which touches
 * nothing.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* no kind of advice is common to all drivers */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    char *block = device_usm(SIZE);

    fill_usm(first, block, SIZE, NULL); /* HERE */
    if (racy)
        CHECK(LOAD(clEnqueueMigrateMemINTEL)(second, block, SIZE, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL)); /* HERE */
    else
        CHECK(LOAD(clEnqueueMemAdviseINTEL)(second, block, SIZE, 0, 0, NULL, NULL));
    return case_end();
}
