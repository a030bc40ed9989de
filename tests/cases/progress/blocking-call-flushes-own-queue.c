/* A blocking read waits for a fill on a queue that nobody flushed. In the fix a blocking read of
 * another buffer has flushed that out-of-order queue, without waiting for the fill.
 *
 * expect: missing-flush error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(OUT_OF_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE), other = case_buffer(SIZE);

    cl_event filled = fill(first, data, NULL); /* HERE */
    blocking_read(racy ? second : first, other, NULL);
    case_may_hang();
    blocking_read(second, data, filled); /* HERE */
    return case_end();
}
