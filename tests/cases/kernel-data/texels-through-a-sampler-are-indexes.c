/* Work-items read their places from an image that is one texel too narrow, so the sampler gives the
 * last two the same place. The fix launches one work-item for each texel.
 *
 * expect: work-item-race error
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

static const char *source =
    "kernel void place(read_only image2d_t places, sampler_t sampler, global int *out)\n"
    "{\n"
    "    int me = get_global_id(0);\n"
    "    out[read_imageui(places, sampler, (int2)(me, 1)).x] = me;\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_int status;
    cl_uchar texels[2][8][4] = {{{0}}};
    for (cl_uchar x = 0; x < 8; x++)
        texels[1][x][0] = 3 * x;
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem places = image_of((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 2});
    CHECK(clEnqueueWriteImage(queue, places, CL_TRUE, AT(0), AT(8, 2, 1), 0, 0, texels, 0, NULL, NULL));
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &status);
    CHECK(status);
    cl_kernel place = case_kernel(case_program(source, ""), "place");
    set_buffer(place, 0, places);
    CHECK(clSetKernelArg(place, 1, sizeof sampler, &sampler));
    set_buffer(place, 2, case_buffer(SIZE));
    launch(queue, place, racy ? 9 : 8, NULL); /* HERE */
    CHECK(clFinish(queue));
    return 0;
}
