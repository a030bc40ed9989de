/* A buffer is copied into an image while another queue fills the first of the bytes that it reads.
 * The fix fills just before them, and reads the rest.
 *
 * expect: memory-race error
 */
#include "steps.h"

enum { START = 512 };

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    cl_mem image = image_of((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 16});

    CHECK(clEnqueueCopyBufferToImage(first, data, image, START, AT(0), AT(16, 16, 1), 0, NULL, NULL)); /* HERE */
    fill_part(second, data, 0, racy ? START + 4 : START, NULL); /* HERE */
    blocking_read(second, data, NULL);
    return case_end();
}
