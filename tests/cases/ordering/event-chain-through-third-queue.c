/* A read waits for a marker on a third queue, and the marker for the command ahead of the fill. In
 * the fix the marker waits for the fill, and the order passes through all three queues.
 *
 * expect: memory-race error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_command_queue relay = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    cl_event ahead = marker(first, NULL);
    cl_event filled = fill(first, data, NULL); /* HERE */
    CHECK(clFlush(first));
    cl_event relayed = marker(relay, racy ? ahead : filled);
    CHECK(clFlush(relay));
    blocking_read(second, data, relayed); /* HERE */
    return case_end();
}
