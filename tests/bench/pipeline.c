/* pipeline FRAMES: a video filter that uploads on one queue, computes on a second and downloads on
 * a third, with three frames under way. The host draws and sums the others meanwhile. */
#include "steps.h"

#include <inttypes.h>

enum { WIDTH = 320, HEIGHT = 240, PIXELS = WIDTH * HEIGHT, SLOTS = 3, SHADES = 256 };

static const char source[] =
    "constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n"
    "kernel void blur(read_only image2d_t in, global uchar *grey)\n"
    "{\n"
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "    uint4 sum = 0;\n"
    "    for (int y = -1; y <= 1; y++)\n"
    "        for (int x = -1; x <= 1; x++)\n"
    "            sum += read_imageui(in, edge, at + (int2)(x, y));\n"
    "    grey[at.y * get_global_size(0) + at.x] = (sum.x + sum.y + sum.z) / 27;\n"
    "}\n"
    "kernel void tone(global const uchar *grey, global const uchar *curve, uint frame,\n"
    "                 write_only image2d_t out)\n"
    "{\n"
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "    uint shade = curve[grey[at.y * get_global_size(0) + at.x]];\n"
    "    write_imageui(out, at, (uint4)(shade, shade, frame % 256, 255));\n"
    "}\n";

struct slot {
    uint32_t *drawn, *filtered;
    cl_mem in, out;
    cl_event downloaded;
};

static cl_command_queue uploads, launches, downloads;
static cl_kernel blur, tone;

static void set_up(struct slot *slots)
{
    uploads = case_queue(IN_ORDER);
    launches = case_queue(IN_ORDER);
    downloads = case_queue(IN_ORDER);
    cl_program program = case_program(source, "");
    blur = case_kernel(program, "blur");
    tone = case_kernel(program, "tone");
    cl_uchar curve[SHADES];
    for (int shade = 0; shade < SHADES; shade++)
        curve[shade] = (cl_uchar)(shade * shade / SHADES);
    cl_mem grey = buffer_with(0, PIXELS, NULL);
    set_buffer(blur, 1, grey);
    set_buffer(tone, 0, grey);
    set_buffer(tone, 1, buffer_with(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, SHADES, curve));
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
    for (int i = 0; i < SLOTS; i++)
        slots[i] = (struct slot){calloc(PIXELS, sizeof(uint32_t)), calloc(PIXELS, sizeof(uint32_t)),
                                 image_of(shape), image_of(shape), NULL};
}

static void start_frame(struct slot *slot, cl_uint frame)
{
    const size_t origin[] = {0, 0, 0}, size[] = {WIDTH, HEIGHT, 1};
    for (uint32_t i = 0; i < PIXELS; i++)
        slot->drawn[i] = (i + frame) * 2654435761U;
    cl_event uploaded, filtered;
    CHECK(clEnqueueWriteImage(uploads, slot->in, CL_FALSE, origin, size, 0, 0, slot->drawn, 0, NULL,
                              &uploaded));
    CHECK(clFlush(uploads));
    set_buffer(blur, 0, slot->in);
    CHECK(clEnqueueNDRangeKernel(launches, blur, 2, NULL, size, NULL, 1, &uploaded, NULL));
    CHECK(clSetKernelArg(tone, 2, sizeof frame, &frame));
    set_buffer(tone, 3, slot->out);
    CHECK(clEnqueueNDRangeKernel(launches, tone, 2, NULL, size, NULL, 0, NULL, &filtered));
    CHECK(clFlush(launches));
    CHECK(clEnqueueReadImage(downloads, slot->out, CL_FALSE, origin, size, 0, 0, slot->filtered, 1,
                             &filtered, &slot->downloaded));
    CHECK(clFlush(downloads));
    CHECK(clReleaseEvent(uploaded));
    CHECK(clReleaseEvent(filtered));
}

static uint64_t finish_frame(const struct slot *slot)
{
    CHECK(clWaitForEvents(1, &slot->downloaded));
    CHECK(clReleaseEvent(slot->downloaded));
    uint64_t sum = 0;
    for (size_t i = 0; i < PIXELS; i++)
        sum += slot->filtered[i];
    return sum;
}

int main(int argc, char **argv)
{
    case_require(argc == 2, "number of frames");
    case_start(2, (char *[]){argv[0], (char[]){"fixed"}});
    static struct slot slots[SLOTS];
    set_up(slots);
    cl_uint frames = (cl_uint)strtoul(argv[1], NULL, 10);
    uint64_t sum = 0;
    for (cl_uint frame = 0; frame < frames + SLOTS; frame++) {
        if (frame >= SLOTS)
            sum += finish_frame(&slots[frame % SLOTS]);
        if (frame < frames)
            start_frame(&slots[frame % SLOTS], frame);
    }
    printf("sum=%" PRIu64 "\n", sum);
    return case_end();
}
