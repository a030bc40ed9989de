/* A race is over before the first unknown enqueue call, so it stays an error. In the fix the
 * unknown call's event does order the two commands, which must not be an error.
 *
 * expect: memory-race error
 * fixed-gives: memory-race warning
 * stand-in: only
 */
#include "steps.h"
#include "unknown.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_command_queue third = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    fill(first, data, NULL); /* HERE */
    cl_event after = racy ? NULL : enqueue_follow(third, first);
    CHECK(clFlush(third));
    blocking_read(second, data, after); /* HERE */
    case_end();
    enqueue_follow(third, first);
    return case_end();
}
