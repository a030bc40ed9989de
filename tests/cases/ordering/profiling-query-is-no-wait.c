/* The host asks for a fill's end time until it gets one, which is no synchronisation. The fix goes
 * on to ask for the status, and has then seen CL_COMPLETE.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(CL_QUEUE_PROFILING_ENABLE), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);

    cl_ulong end;
    cl_event filled = fill(first, data, NULL); /* HERE */
    CHECK(clFlush(first));
    while (clGetEventProfilingInfo(filled, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) == CL_PROFILING_INFO_NOT_AVAILABLE)
        usleep(200);
    while (!racy && status_of(filled) != CL_COMPLETE)
        usleep(200);
    blocking_read(second, data, NULL); /* HERE */
    return case_end();
}
