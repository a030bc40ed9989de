/* A recorded barrier lists one of two fills, and the copy behind it reads the other. The fix
 * records a barrier with no list.
 *
 * expect: memory-race error
 */
#include "batch.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_buffer_khr batch = batch_for(case_queue(OUT_OF_ORDER));
    cl_mem data = case_buffer(SIZE);

    cl_sync_point_khr listed = record_fill(batch, case_buffer(SIZE));
    record_fill(batch, data); /* HERE */
    record_barrier(batch, racy ? &listed : NULL);
    record_copy(batch, data, case_buffer(SIZE), NULL); /* HERE */
    finalize(batch);
    replay(batch, NULL);
    return case_end();
}
