/* A read waits for the first replay of a command buffer while a second is pending. The fix waits
 * for the second.
 *
 * expect: memory-race error
 */
#include "batch.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_command_buffer_khr batch = batch_for(first);
    cl_mem data = case_buffer(SIZE);
    record_fill(batch, data);
    finalize(batch);

    cl_event earlier = replay(batch, NULL);
    CHECK(clFinish(first));
    cl_event later = replay(batch, NULL);
    CHECK(clFlush(first));
    blocking_read(second, data, racy ? earlier : later); /* HERE */
    return case_end();
}
