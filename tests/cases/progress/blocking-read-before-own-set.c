/* The only thread blocks in a read, behind a fill that waits for a user event it sets only
 * afterwards. On the out-of-order queue of the fix the read need not be held, but may be.
 *
 * expect: deadlock error
 * fixed-gives: deadlock warning
 * needs: host-hooks
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver may run an out-of-order queue in order */
    cl_command_queue queue = case_queue(racy ? IN_ORDER : OUT_OF_ORDER);
    cl_mem data = case_buffer(SIZE), other = case_buffer(SIZE);
    cl_event gate = user_event();

    fill(queue, data, gate);
    case_may_hang();
    blocking_read(queue, other, NULL); /* HERE */
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return case_end();
}
