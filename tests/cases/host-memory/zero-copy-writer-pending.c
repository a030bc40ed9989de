/* The array behind a CL_MEM_USE_HOST_PTR buffer changes under a pending copy from it. In the fix an
 * earlier fill makes the change, as a zero-copy driver does in the host's own bytes.
 *
 * expect: host-memory-race error
 */
#include "steps.h"

static _Alignas(4096) char backing[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem wrapped = buffer_with(CL_MEM_USE_HOST_PTR, SIZE, backing);
    cl_event start = user_event(), gate = user_event();

    cl_event ahead = racy ? marker(queue, start) : fill(queue, wrapped, start);
    copy(queue, wrapped, case_buffer(SIZE), gate); /* HERE */
    CHECK(clSetUserEventStatus(start, CL_COMPLETE));
    if (racy)
        memset(backing, 1, SIZE);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &ahead));
    return case_end();
}
