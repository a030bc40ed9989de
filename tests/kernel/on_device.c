/* Runs generated kernels on a real driver. The bytes that change must include those predicted as
 * certain, and lie within those predicted at all. */
#include "generator.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { VARIANTS = 24, LAUNCHES = 8, CERTAIN = KERNEL_WRITES };

struct device {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
};

static struct device open_device(const char *source)
{
    cl_platform_id platform;
    cl_device_id id;
    assert_int_equal(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    assert_int_equal(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, NULL), CL_SUCCESS);
    struct device device = {.context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL)};
    device.queue = clCreateCommandQueue(device.context, id, 0, NULL);
    device.program = clCreateProgramWithSource(device.context, 1, &source, NULL, NULL);
    assert_int_equal(clBuildProgram(device.program, 1, &id, "-w", NULL, NULL), CL_SUCCESS);
    device.kernel = clCreateKernel(device.program, "generated", NULL);
    return device;
}

static void close_device(const struct device *device)
{
    clReleaseKernel(device->kernel);
    clReleaseProgram(device->program);
    clReleaseCommandQueue(device->queue);
    clReleaseContext(device->context);
}

static void run(const struct device *device, const struct kernel_launch *launch, uint32_t *in,
                uint8_t *out)
{
    cl_mem buffers[] = {
        clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, GENERATED_BYTES, out, NULL),
        clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, 4 * GENERATED_WORDS, in, NULL)};
    for (cl_uint i = 0; i < launch->argument_count; i++)
        assert_int_equal(i < 2 ? clSetKernelArg(device->kernel, i, sizeof(cl_mem), &buffers[i])
                               : clSetKernelArg(device->kernel, i, 4, launch->arguments[i].value),
                         CL_SUCCESS);
    const struct trace_geometry *shape = &launch->geometry;
    assert_int_equal(clEnqueueNDRangeKernel(device->queue, device->kernel, 2, shape->offset,
                                            shape->global, shape->local, 0, NULL, NULL),
                     CL_SUCCESS);
    assert_int_equal(clEnqueueReadBuffer(device->queue, buffers[0], CL_TRUE, 0, GENERATED_BYTES,
                                         out, 0, NULL, NULL),
                     CL_SUCCESS);
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
}

/* Gives how many bytes were predicted only as possible. */
static size_t compare(struct kernel_analyzer *analyzer, uint32_t seed, bool reads_data)
{
    struct random random = random_seeded(seed);
    char *source = generate_kernel(&random, VARIANTS, reads_data);
    struct kernel_code *code =
        fixture_code(analyzer, fixture_build(analyzer, source, ""), "generated");
    struct device device = open_device(source);
    size_t certain = 0, possible = 0;
    for (unsigned i = 0; i < VARIANTS * LAUNCHES; i++) {
        struct fixture_launch parsed;
        const struct kernel_launch *launch =
            generate_launch(&random, &parsed, i / LAUNCHES, (const uint32_t[]){8, 3}, false);
        /* The driver compiles anew for launches without an offset. */
        parsed.launch.geometry.offset[1] |= 1;
        uint32_t in[GENERATED_WORDS];
        for (size_t at = 0; at < GENERATED_WORDS; at++)
            in[at] = random_below(&random, i % 2 ? UINT32_MAX : 40);
        uint8_t out[GENERATED_BYTES] = {0}, *predicted = fixture_map(code, launch, 0);
        run(&device, launch, in, out);
        for (size_t at = 0; at < GENERATED_BYTES; at++) {
            if (out[at] ? !predicted[at] : predicted[at] & CERTAIN)
                fail_msg("seed %u, variant %u, byte %zu is %u", seed, i / LAUNCHES, at, out[at]);
            certain += (predicted[at] & CERTAIN) != 0;
            possible += predicted[at] && !(predicted[at] & CERTAIN);
        }
        free(predicted);
    }
    assert_true(certain > VARIANTS * LAUNCHES * 10);
    close_device(&device);
    free(source);
    return possible;
}

static void exact_without_data(void **state)
{
    assert_int_equal(compare(*state, 1, false), 0);
}

static void bounded_with_data(void **state)
{
    assert_true(compare(*state, 2, true) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(exact_without_data),
                                       FIXTURE_TEST(bounded_with_data)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
