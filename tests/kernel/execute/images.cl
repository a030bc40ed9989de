/* Each item reads at one place, in and around the image, and stores the colour as floats. */
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define ID get_global_id(0)
#define READ(sampler, at) \
    (kind == 0 ? read_imagef(image, sampler, at) \
     : kind == 1 ? convert_float4(read_imagei(image, sampler, at)) \
                 : convert_float4(read_imageui(image, sampler, at)))
#define SAMPLES(name, type, lanes, answers) \
    kernel void name(global float4 *out, read_only type image, global float4 *places, \
                     sampler_t sampler, float scale, int kind) \
    { \
        float4 at = places[ID] * scale; \
        out[ID] = ID ? READ(sampler, at.lanes) : convert_float4(answers); \
    }
#define FORMAT get_image_channel_order(image), get_image_channel_data_type(image)

SAMPLES(line, image1d_t, x, (int4)(get_image_width(image), 0, FORMAT))
SAMPLES(plane, image2d_t, xy, (int4)(get_image_dim(image), FORMAT))
SAMPLES(solid, image3d_t, xyzw, get_image_dim(image) + get_image_depth(image))
SAMPLES(lines, image1d_array_t, xy, (int4)(get_image_array_size(image)))
SAMPLES(planes, image2d_array_t, xyzw, (int4)(get_image_array_size(image) + 8 * get_image_height(image)))

kernel void paint(write_only image2d_t image, global float4 *colours, int kind)
{
    int2 at = (int2)(ID % 4, ID / 4);
    if (kind == 0)
        write_imagef(image, at, colours[ID] / 6);
    else if (kind == 1)
        write_imagei(image, at, convert_int4(colours[ID] * 30));
    else
        write_imageui(image, at, convert_uint4(fabs(colours[ID]) * 50));
}
