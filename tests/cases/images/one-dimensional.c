/* A fill and a read of a 1D image share one pixel. In the fix they are adjacent, since x counts
 * pixels and not bytes.
 *
 * expect: memory-race error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem image = image_of((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 64});

    fill_image(first, image, AT(0), AT(32, 1, 1)); /* HERE */
    blocking_read_image(second, image, AT(racy ? 31 : 32), AT(32, 1, 1)); /* HERE */
    return case_end();
}
