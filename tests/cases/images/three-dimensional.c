/* Two cubes of a 3D image share one corner pixel. In the fix the second lies beside the first in y,
 * so their slices interleave in memory.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem image =
        image_of((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE3D, .image_width = 8, .image_height = 8, .image_depth = 8});

    fill_image(first, image, AT(0), AT(4, 4, 4)); /* HERE */
    blocking_read_image(second, image, racy ? AT(3, 3, 3) : AT(0, 4, 0), AT(4, 4, 4)); /* HERE */
    return case_end();
}
