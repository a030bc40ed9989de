/* The host asks for a held fill's status and ignores the answer. The fix asks again, after letting
 * the fill go, until it is complete.
 *
 * expect: memory-race error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_event gate = user_event();

    cl_event filled = fill(first, data, gate); /* HERE */
    CHECK(clFlush(first));
    cl_int state = status_of(filled);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    while (!racy && state != CL_COMPLETE)
        state = status_of(filled);
    blocking_read(second, data, NULL); /* HERE */
    return case_end();
}
