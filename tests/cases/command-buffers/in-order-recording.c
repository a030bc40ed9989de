/* A fill and a copy are recorded with no sync point for an out-of-order queue. Recorded for the in-
 * order queue of the fix, they need none.
 *
 * expect: memory-race error
 */
#include "batch.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_buffer_khr batch = batch_for(case_queue(racy ? OUT_OF_ORDER : IN_ORDER));
    cl_mem data = case_buffer(SIZE);

    record_fill(batch, data); /* HERE */
    record_copy(batch, data, case_buffer(SIZE), NULL); /* HERE */
    finalize(batch);
    replay(batch, NULL);
    return case_end();
}
