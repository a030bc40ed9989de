/* Layers 0 and 1 of a 1D array are filled while layer 1 is read; the layer is the second
 * coordinate. The fix reads layer 2.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem image = image_of((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY, .image_width = 64, .image_array_size = 4});

    fill_image(first, image, AT(0), AT(64, 2, 1)); /* HERE */
    blocking_read_image(second, image, AT(0, racy ? 1 : 2), AT(64, 1, 1)); /* HERE */
    return case_end();
}
