/* A growing array moves while a pending write reads it. The fix grows it after a blocking read on
 * the same in-order queue.
 *
 * expect: host-memory-race error
 * needs: host-hooks
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver would read the freed block */
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    char *array = calloc(1, SIZE);

    CHECK(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, SIZE, array, 0, NULL, NULL)); /* HERE */
    if (!racy)
        blocking_read(queue, case_buffer(SIZE), NULL);
    free(realloc(array, 64 << 20));
    return case_end();
}
