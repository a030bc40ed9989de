/* An external buffer is read on a second queue that does not wait for its acquire. The fix waits
 * for it, and releases the buffer once the blocking read has returned.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver needs memory from another API */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem shared = case_buffer(SIZE);

    cl_event acquired;
    CHECK(LOAD(clEnqueueAcquireExternalMemObjectsKHR)(first, 1, &shared, 0, NULL, &acquired)); /* HERE */
    CHECK(clFlush(first));
    blocking_read(second, shared, racy ? NULL : acquired); /* HERE */
    CHECK(LOAD(clEnqueueReleaseExternalMemObjectsKHR)(first, 1, &shared, 0, NULL, NULL));
    return case_end();
}
