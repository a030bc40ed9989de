/* The host changes a pixel of a pitched source under a pending image write. The fix changes the
 * padding between the rows, which the write does not read.
 *
 * expect: host-memory-race error
 */
#include "steps.h"

enum { SIDE = 8, ROW = 4 * SIDE, PITCH = 2 * ROW };
static char rows[SIDE][PITCH];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem image = image_of((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE});
    cl_event gate = user_event();

    CHECK(clEnqueueWriteImage(queue, image, CL_FALSE, AT(0), AT(SIDE, SIDE, 1), PITCH, 0, rows, 1, &gate, NULL)); /* HERE */
    for (int y = 0; y < SIDE; y++)
        rows[y][racy ? ROW - 1 : ROW] = 1;
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return case_end();
}
