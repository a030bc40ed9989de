/* An image is filled while a second view of its pixels is read. The fix reads other rows of the
 * view.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* real drivers want a particular pair of channel orders */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 32, .image_height = 32};
    cl_mem image = shape.mem_object = image_of(shape), view = image_of(shape);

    fill_image(first, image, AT(0), AT(32, 16, 1)); /* HERE */
    blocking_read_image(second, view, AT(0, racy ? 15 : 16), AT(32, 16, 1)); /* HERE */
    return case_end();
}
