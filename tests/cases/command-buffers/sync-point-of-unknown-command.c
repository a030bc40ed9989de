/* A copy in a command buffer waits for nothing. In the fix it waits for a vendor's command that follows
 * the fill, which clrace cannot know.
 *
 * expect: memory-race error
 * fixed-gives: memory-race warning
 * stand-in: only
 */
#include "batch.h"

cl_int clCommandNothingSTANDIN(cl_command_buffer_khr, cl_command_queue, SYNC_POINTS);

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in();
    cl_command_buffer_khr batch = batch_for(case_queue(OUT_OF_ORDER));
    cl_mem data = case_buffer(SIZE);
    cl_sync_point_khr filled = record_fill(batch, data), passed; /* HERE */
    CHECK(LOAD(clCommandNothingSTANDIN)(batch, NULL, 1, &filled, &passed, NULL));
    record_copy(batch, data, case_buffer(SIZE), racy ? NULL : &passed); /* HERE */
    finalize(batch);

    replay(batch, NULL);
    return case_end();
}
