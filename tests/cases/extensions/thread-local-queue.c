/* Two writes on an out-of-order queue come from one array, which changes in between. On Intel's thread-
 * local queue each enqueue runs its command to the end.
 *
 * expect: memory-race error
 * also: host-memory-race error
 * needs: host-hooks
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    case_require_extension("cl_intel_exec_by_local_thread");
    cl_command_queue queue = case_queue(OUT_OF_ORDER | (racy ? 0 : CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL));
    cl_mem data = case_buffer(SIZE);
    static char source[SIZE];

    for (char round = 0; round < 2; round++) {
        memset(source, round, SIZE);
        CHECK(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, SIZE, source, 0, NULL, NULL)); /* HERE */
    }
    return case_end();
}
