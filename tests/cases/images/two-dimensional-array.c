/* The last row of one layer of a 2D array is filled and read on two queues. The fix reads the first
 * row of the next layer.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem image = image_of(
        (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY, .image_width = 16, .image_height = 16, .image_array_size = 3});

    fill_image(first, image, AT(0, 0, 1), AT(16, 16, 1)); /* HERE */
    blocking_read_image(second, image, racy ? AT(0, 15, 1) : AT(0, 0, 2), AT(16, 1, 1)); /* HERE */
    return case_end();
}
