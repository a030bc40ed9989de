/* A recorded launch keeps the buffer that it was recorded with, which another queue fills during
 * the replay. The fix fills the buffer that the kernel object has been given since.
 *
 * expect: memory-race error
 */
#include "batch.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_command_buffer_khr batch = batch_for(first);
    if (!has_properties)
        require_stand_in(); /* PoCL 3.1 crashes when a recorded kernel is changed */
    cl_mem recorded = case_buffer(SIZE), newer = case_buffer(SIZE);
    cl_kernel bump = bump_kernel();
    set_buffer(bump, 0, recorded);
    record_launch(batch, bump);
    finalize(batch);
    set_buffer(bump, 0, newer);

    replay(batch, NULL);
    fill(second, racy ? recorded : newer, NULL); /* HERE */
    return case_end();
}
