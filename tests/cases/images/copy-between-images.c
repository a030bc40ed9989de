/* A tile is copied to another place in a second image, where another queue reads. The fix reads the
 * second image at the place that the tile came from.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 32, .image_height = 32};
    cl_mem from = image_of(shape), to = image_of(shape);

    CHECK(clEnqueueCopyImage(first, from, to, AT(0), AT(16, 16), AT(16, 16, 1), 0, NULL, NULL)); /* HERE */
    blocking_read_image(second, to, racy ? AT(16, 16) : AT(0), AT(16, 16, 1)); /* HERE */
    blocking_read_image(second, from, AT(0), AT(32, 32, 1));
    return case_end();
}
