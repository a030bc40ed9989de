/* A migration discards a USM block while another queue fills it. The fix only gives advice and a hint
 * where to keep it, which touch nothing.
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
    const cl_mem_migration_flags discard = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;

    fill_usm(first, block, SIZE, NULL); /* HERE */
    if (racy)
        CHECK(LOAD(clEnqueueMigrateMemINTEL)(second, block, SIZE, discard, 0, NULL, NULL)); /* HERE */
    CHECK(LOAD(clEnqueueMemAdviseINTEL)(second, block, SIZE, 0, 0, NULL, NULL));
    CHECK(LOAD(clEnqueueMigrateMemINTEL)(second, block, SIZE, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL));
    return case_end();
}
