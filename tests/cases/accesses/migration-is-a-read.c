/* A buffer is migrated while another queue fills it. In the fix the other queue only reads it.
 *
 * expect: memory-race error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE), other = case_buffer(SIZE);

    CHECK(clEnqueueMigrateMemObjects(first, 1, &data, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL)); /* HERE */
    copy(second, racy ? other : data, racy ? data : other, NULL); /* HERE */
    return case_end();
}
