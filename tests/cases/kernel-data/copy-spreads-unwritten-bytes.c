/* Half of a staging buffer is filled, all of it is copied over good data, and a kernel adds to the
 * result. The fix makes the same copy, and launches over the filled half only.
 *
 * expect: uninitialized-read error
 * mentions: clEnqueueCopyBuffer 2048..2051
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem staging = buffer_with(0, SIZE, NULL), data = case_buffer(SIZE);
    cl_kernel bump = bump_kernel();
    fill_part(queue, staging, 0, HALF, NULL);
    copy(queue, staging, data, NULL); /* HERE */
    set_buffer(bump, 0, data);
    launch(queue, bump, racy ? ITEMS : ITEMS / 2, NULL); /* HERE */
    CHECK(clFinish(queue));
    return 0;
}
