/* The host asks twice for the status of an unflushed fill, which is a poll whatever the answers.
 * The fix asks once, and then waits.
 *
 * expect: missing-flush warning
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);

    cl_event filled = fill(queue, case_buffer(SIZE), NULL); /* HERE */
    for (int i = 0; i < (racy ? 2 : 1); i++)
        status_of(filled); /* HERE */
    CHECK(clWaitForEvents(1, &filled));
    return case_end();
}
