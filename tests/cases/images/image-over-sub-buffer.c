/* A 1D image over a sub-buffer is read while the parent is filled at the sub-buffer's place. The
 * fix fills the parent's start, which the image does not cover.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* PoCL refuses such an image */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem whole = case_buffer(2 * SIZE), upper = sub_buffer(whole, SIZE, SIZE);
    cl_mem image = image_of((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = ITEMS, .buffer = upper});

    fill_part(first, whole, racy ? SIZE : 0, SIZE, NULL); /* HERE */
    blocking_read_image(second, image, AT(0), AT(ITEMS, 1, 1)); /* HERE */
    return case_end();
}
