/* Holds the executor's images against the driver's: every format that it has, and every sampler. */
#include "driver.h"
#include "kernel/compile/text.h"

#include <math.h>

enum { PLACES = 64, WIDTH = 4, MAX_FORMATS = 512 };
enum colour_kind { REAL_COLOUR, SIGNED_COLOUR, UNSIGNED_COLOUR };

struct image_rig {
    const struct sketch_tools *tools;
    struct driver driver;
    struct kernel_program *program;
    size_t wrong;
};

static struct image_rig open_rig(const struct sketch_tools *tools)
{
    char *source = text_read(KERNELS, SIZE_MAX).data;
    struct image_rig rig = {tools, driver_open(source, "-w"),
                            fixture_build(tools->analyzer, source, ""), 0};
    free(source);
    return rig;
}

static void shape_image(const struct image_rig *rig, struct execute_object *object,
                        cl_image_format format, uint64_t height, uint64_t depth)
{
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
    cl_mem sample = clCreateImage(rig->driver.context, 0, &format, &shape, NULL, NULL);
    size_t size = 0;
    clGetImageInfo(sample, CL_IMAGE_ELEMENT_SIZE, sizeof size, &size, NULL);
    clReleaseMemObject(sample);
    object->image = (struct execute_image){
        format.image_channel_order,
        format.image_channel_data_type,
        {(uint32_t)size, {WIDTH, height, depth}, {WIDTH * size, WIDTH * height * size}}};
    object->size = WIDTH * height * depth * size;
}

static enum colour_kind kind_of(cl_image_format format)
{
    cl_channel_type type = format.image_channel_data_type;
    return type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32       ? SIGNED_COLOUR
           : type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32 ? UNSIGNED_COLOUR
                                                                   : REAL_COLOUR;
}

static const void *execute(const struct image_rig *rig, const char *kernel,
                           const struct sketch *sketch)
{
    const struct execute_result *result =
        executor_run(rig->tools->executor, fixture_code(rig->tools->analyzer, rig->program, kernel),
                     &sketch->launch);
    assert_null(result->unchecked);
    assert_int_equal(result->hazard_count, 0);
    return result->outputs->bytes;
}

static void compare_reads(struct image_rig *rig, const char *kernel, cl_image_format format,
                          unsigned sampler)
{
    char *launch = alloc_format("%d/1 zeros:%d reals:256 reals:%d sampler:%u %s %d", PLACES,
                                4 * PLACES, 4 * PLACES, sampler,
                                sampler & EXECUTE_NORMALIZED ? "0.25" : "0.75", kind_of(format));
    struct sketch *sketch = sketch_read(launch);
    bool is_solid = !strcmp(kernel, "solid") || !strcmp(kernel, "planes");
    shape_image(rig, &sketch->objects[1], format, strcmp(kernel, "line") ? 3 : 1, is_solid ? 2 : 1);
    float *theirs = driver_run(&rig->driver, kernel, sketch, 0, g_str_has_suffix(kernel, "s"));
    const float *ours = execute(rig, kernel, sketch);
    /* Devices may weigh texels with eight bits. */
    float tolerance = sampler & EXECUTE_LINEAR ? 0.02F : 0.002F;
    bool lacks_alpha = format.image_channel_order == CL_R; /* PoCL 3.1 gives 0 for integers */
    for (size_t i = 0; i < 4 * PLACES; i++)
        if (!(lacks_alpha && i % 4 == 3) &&
            fabsf(ours[i] - theirs[i]) > tolerance * fmaxf(1, fabsf(ours[i]))) {
            print_error("%s, format %#x %#x, sampler %#x, value %zu: %g and not %g\n", kernel,
                        format.image_channel_order, format.image_channel_data_type, sampler, i,
                        ours[i], theirs[i]);
            rig->wrong++;
            break;
        }
    free(theirs);
    sketch_free(sketch);
    free(launch);
}

static void compare_writes(struct image_rig *rig, cl_image_format format)
{
    char *launch = alloc_format("16/1 zeros:64 reals:64 %d", kind_of(format));
    struct sketch *sketch = sketch_read(launch);
    shape_image(rig, sketch->objects, format, 4, 1);
    uint8_t *theirs = driver_run(&rig->driver, "paint", sketch, 0, false);
    const uint8_t *ours = execute(rig, "paint", sketch);
    /* Devices may round either way. */
    for (size_t i = 0; i < sketch->objects->size; i++)
        if (abs(ours[i] - theirs[i]) > (kind_of(format) == REAL_COLOUR)) {
            print_error("paint, format %#x %#x, byte %zu: %d and not %d\n",
                        format.image_channel_order, format.image_channel_data_type, i, ours[i],
                        theirs[i]);
            rig->wrong++;
            break;
        }
    free(theirs);
    sketch_free(sketch);
    free(launch);
}

static void every_format(void **state)
{
    struct image_rig rig = open_rig(*state);
    cl_image_format formats[MAX_FORMATS];
    cl_uint count = 0;
    clGetSupportedImageFormats(rig.driver.context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D,
                               MAX_FORMATS, formats, &count);
    assert_in_range(count, 1, MAX_FORMATS);
    for (cl_uint i = 0; i < count; i++) {
        /* PoCL 3.1 lacks single halves, and clears the border of every format. */
        if (formats[i].image_channel_data_type == CL_HALF_FLOAT &&
            formats[i].image_channel_order != CL_RGBA)
            continue;
        if (formats[i].image_channel_order == CL_DEPTH) /* needs a type of its own */
            continue;
        compare_reads(&rig, "plane", formats[i], EXECUTE_CLAMP_TO_EDGE | EXECUTE_NEAREST);
        compare_writes(&rig, formats[i]);
    }
    driver_close(&rig.driver);
    assert_int_equal(rig.wrong, 0);
}

static void every_sampler(void **state)
{
    static const char *const kernels[] = {"line", "plane", "solid", "lines", "planes"};
    struct image_rig rig = open_rig(*state);
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        for (unsigned mode = EXECUTE_CLAMP_TO_EDGE;
             mode <= (EXECUTE_MIRRORED_REPEAT | EXECUTE_NORMALIZED); mode++)
            for (unsigned filter = EXECUTE_NEAREST; filter <= EXECUTE_LINEAR; filter *= 2)
                /* PoCL 3.1 normalises the layer too. */
                if (mode & EXECUTE_NORMALIZED ? !g_str_has_suffix(kernels[i], "s")
                                              : mode < EXECUTE_REPEAT)
                    compare_reads(&rig, kernels[i], (cl_image_format){CL_RGBA, CL_UNORM_INT8},
                                  mode | filter);
    driver_close(&rig.driver);
    assert_int_equal(rig.wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SKETCH_TEST(every_format), SKETCH_TEST(every_sampler)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
