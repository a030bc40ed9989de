/* A 2D image over a buffer is filled while another queue fills the end of its second row in the
 * buffer. The fix fills the padding just behind that row.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

enum { WIDTH = 64, ROW = 4 * WIDTH, PITCH = 4 * ROW };

int main(int argc, char **argv)
{
    case_start(argc, argv);
    case_require_extension("cl_khr_image2d_from_buffer");
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_mem image = image_of((cl_image_desc){
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = 4, .image_row_pitch = PITCH, .buffer = data});

    fill_image(first, image, AT(0), AT(WIDTH, 4, 1)); /* HERE */
    fill_part(second, data, PITCH + ROW - (racy ? 4 : 0), ROW, NULL); /* HERE */
    return case_end();
}
