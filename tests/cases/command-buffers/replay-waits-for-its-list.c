/* A command buffer copies from a buffer that another queue fills. The fix gives the replay the
 * fill's event, and releases the command buffer while it is pending.
 *
 * expect: memory-race error
 */
#include "batch.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_command_buffer_khr batch = batch_for(second);
    cl_mem data = case_buffer(SIZE);
    record_copy(batch, data, case_buffer(SIZE), NULL);
    finalize(batch);

    cl_event filled = fill(first, data, NULL); /* HERE */
    CHECK(clFlush(first));
    replay(batch, racy ? NULL : filled);
    CHECK(LOAD(clReleaseCommandBufferKHR)(batch));
    return case_end();
}
