/* The program waits for one of two independent commands and ends. The fix makes that one follow the other.
 *
 * expect: pending-at-exit warning
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(OUT_OF_ORDER);

    cl_event filled = fill(queue, case_buffer(SIZE), NULL); /* HERE */
    blocking_read(queue, case_buffer(SIZE), racy ? NULL : filled);
    CHECK(clReleaseCommandQueue(queue));
    return 0;
}
