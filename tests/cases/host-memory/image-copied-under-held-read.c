/* An image is created from the left half of a picture while a read that waits for a user event is to fill
 * it. In the fix the read fills the right half, which the image's row pitch skips.
 *
 * expect: host-memory-race error
 */
#include "rows.h"

enum { ROW = 128, ROWS = 8 };

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_capability(CL_DEVICE_IMAGE_SUPPORT, CL_TRUE, "images");
    cl_command_queue queue = case_queue(IN_ORDER);
    static char picture[ROWS][2 * ROW];
    cl_event gate = user_event();
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = ROW / 4, .image_height = ROWS, .image_row_pitch = 2 * ROW};
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_int status;

    read_rows(queue, &picture[0][racy ? 0 : ROW], ROW, ROWS, 2 * ROW, gate); /* HERE */
    clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, picture, &status); /* HERE */
    CHECK(status);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return case_end();
}
