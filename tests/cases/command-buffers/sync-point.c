/* A copy recorded for an out-of-order queue names the sync point of the wrong fill. The fix names
 * the right one, which is the first that the driver handed out.
 *
 * expect: memory-race error
 */
#include "batch.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_buffer_khr batch = batch_for(case_queue(OUT_OF_ORDER));
    cl_mem data = case_buffer(SIZE);

    cl_sync_point_khr right = record_fill(batch, data); /* HERE */
    cl_sync_point_khr wrong = record_fill(batch, case_buffer(SIZE));
    record_copy(batch, data, case_buffer(SIZE), racy ? &wrong : &right); /* HERE */
    finalize(batch);
    replay(batch, NULL);
    return case_end();
}
