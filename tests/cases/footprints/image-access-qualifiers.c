/* One queue reads an image while another writes it. In the fix both only read it, though it was
 * created read-write.
 *
 * expect: memory-race error
 */
#include "case.h"

static const char *source =
    "kernel void dim(read_only image2d_t in, write_only image2d_t out)\n"
    "{\n"
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "    write_imagef(out, at, 0.5f * read_imagef(in, at));\n"
    "}\n";

enum { SIDE = 32 };

static cl_mem black_image(void)
{
    static cl_uchar pixels[SIDE * SIDE * 4];
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    cl_int status;
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &status);
    CHECK(status);
    return image;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_bool images;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof images, &images, NULL));
    case_require(images, "images");
    size_t size[2] = {SIDE, SIDE};
    cl_command_queue first = case_queue(0), second = case_queue(0);
    cl_mem shared = black_image(), left = black_image(), right = black_image();
    cl_kernel dim = case_kernel(case_program(source, ""), "dim");

    CHECK(clSetKernelArg(dim, 0, sizeof shared, &shared));
    CHECK(clSetKernelArg(dim, 1, sizeof left, &left));
    CHECK(clEnqueueNDRangeKernel(first, dim, 2, NULL, size, NULL, 0, NULL, NULL)); /* HERE */

    cl_mem from = racy ? right : shared, to = racy ? shared : right;
    CHECK(clSetKernelArg(dim, 0, sizeof from, &from));
    CHECK(clSetKernelArg(dim, 1, sizeof to, &to));
    CHECK(clEnqueueNDRangeKernel(second, dim, 2, NULL, size, NULL, 0, NULL, NULL)); /* HERE */

    CHECK(clFinish(first));
    CHECK(clFinish(second));
    return 0;
}
