/* Level 1 of a mipmapped image is filled and read on two queues; the level is the third coordinate.
 * The fix reads the same pixels of level 2.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    case_require_extension("cl_khr_mipmap_image");
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem image = image_of(
        (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 32, .image_height = 32, .num_mip_levels = 3});

    fill_image(first, image, AT(0, 0, 1), AT(16, 16, 1)); /* HERE */
    blocking_read_image(second, image, AT(0, 0, racy ? 1 : 2), AT(8, 8, 1)); /* HERE */
    return case_end();
}
