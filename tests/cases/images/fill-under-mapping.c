/* An image that is mapped for reading is filled. The fix reads it, which a read mapping allows.
 *
 * expect: mapped-access error
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem image = image_of((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 32, .image_height = 32});
    const size_t *zero = AT(0), *all = AT(32, 32, 1);
    cl_int status;
    size_t pitch;

    void *view =
        clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, zero, all, &pitch, NULL, 0, NULL, NULL, &status); /* HERE */
    CHECK(status);
    if (racy)
        fill_image(queue, image, zero, all); /* HERE */
    else
        blocking_read_image(queue, image, zero, all);
    unmap(queue, image, view);
    return case_end();
}
