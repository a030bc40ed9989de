/* Both halves of an image are mapped, and the left is unmapped while a read still fills it. The fix reads
 * into the right half, whose rows lie between those of the left.
 *
 * expect: host-memory-race error
 * stand-in: also
 */
#include "rows.h"

enum { WIDTH = 32, ROWS = 8 };

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_mem image = image_of((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2 * WIDTH, .image_height = ROWS});
    char *halves[2];
    size_t pitch;
    for (size_t i = 0; i < 2; i++) {
        cl_int status;
        halves[i] = clEnqueueMapImage(first, image, CL_TRUE, CL_MAP_WRITE, AT(i * WIDTH), AT(WIDTH, ROWS, 1), &pitch, NULL, 0,
                                      NULL, NULL, &status);
        CHECK(status);
    }

    read_rows(second, halves[!racy], 4 * WIDTH, ROWS, pitch, NULL); /* HERE */
    unmap(first, image, halves[0]); /* HERE */
    CHECK(clFinish(second));
    unmap(first, image, halves[1]);
    return case_end();
}
