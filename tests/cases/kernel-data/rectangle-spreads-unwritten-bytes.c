/* The upper half of a staging matrix is filled, and a block of it is copied into a narrower matrix
 * that a kernel adds to. The block reaches one row too low; the fix starts it a row higher.
 *
 * expect: uninitialized-read error
 * mentions: clEnqueueCopyBufferRect 448..451
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem staging = buffer_with(0, SIZE, NULL), block = case_buffer(512);
    cl_kernel bump = bump_kernel();
    fill_part(queue, staging, 0, HALF, NULL);
    const size_t *corner = AT(32, racy ? 9 : 8), *extent = AT(64, 8, 1);
    CHECK(clEnqueueCopyBufferRect(queue, staging, block, corner, AT(0), extent, 128, 0, 64, 0, 0, NULL, NULL)); /* HERE */
    set_buffer(bump, 0, block);
    launch(queue, bump, 128, NULL); /* HERE */
    return case_end();
}
