/* An image is copied into a buffer, four bytes a pixel, while another queue fills the last of those
 * bytes. The fix fills just behind them.
 *
 * expect: memory-race error
 */
#include "steps.h"

enum { SIDE = 16, START = 512, END = START + 4 * SIDE * SIDE };

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_mem image = image_of((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 32, .image_height = 32});

    CHECK(clEnqueueCopyImageToBuffer(first, image, data, AT(0), AT(SIDE, SIDE, 1), START, 0, NULL, NULL)); /* HERE */
    fill_part(second, data, racy ? END - 4 : END, 64, NULL); /* HERE */
    return case_end();
}
