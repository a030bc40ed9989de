#include "driver.h"

#define MUST(call) assert_int_equal(call, CL_SUCCESS)

static cl_device_id first_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    return device;
}

bool driver_has(const char *name)
{
    static char list[1 << 14];
    MUST(clGetDeviceInfo(first_device(), CL_DEVICE_EXTENSIONS, sizeof list, list, NULL));
    cl_name_version features[64] = {0};
    clGetDeviceInfo(first_device(), CL_DEVICE_OPENCL_C_FEATURES, sizeof features, features, NULL);
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (!strcmp(features[i].name, name))
            return true;
    return strstr(list, name);
}

struct driver driver_open(const char *source, const char *options)
{
    struct driver driver = {.device = first_device()};
    driver.context = clCreateContext(NULL, 1, &driver.device, NULL, NULL, NULL);
    driver.queue = clCreateCommandQueue(driver.context, driver.device, 0, NULL);
    driver.program = clCreateProgramWithSource(driver.context, 1, &source, NULL, NULL);
    if (clBuildProgram(driver.program, 1, &driver.device, options, NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 20];
        clGetProgramBuildInfo(driver.program, driver.device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                              NULL);
        fail_msg("%.2000s", log);
    }
    return driver;
}

void driver_close(const struct driver *driver)
{
    clReleaseProgram(driver->program);
    clReleaseCommandQueue(driver->queue);
    clReleaseContext(driver->context);
}

static cl_mem make_memory(const struct driver *driver, const struct sketch *sketch,
                          const struct execute_object *object, bool has_layers)
{
    void *bytes = (void *)sketch->storages[object->storage].bytes;
    cl_mem_flags flags = bytes ? CL_MEM_COPY_HOST_PTR : 0;
    if (!object->image.channel_order)
        return clCreateBuffer(driver->context, flags, object->size, bytes, NULL);
    const uint64_t *extent = object->image.layout.extent;
    cl_image_desc shape = {
        .image_width = extent[0], .image_height = extent[1], .image_depth = extent[2]};
    if (has_layers) {
        shape.image_type =
            extent[2] > 1 ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE1D_ARRAY;
        shape.image_array_size = extent[2] > 1 ? extent[2] : extent[1];
    } else {
        shape.image_type = extent[2] > 1   ? CL_MEM_OBJECT_IMAGE3D
                           : extent[1] > 1 ? CL_MEM_OBJECT_IMAGE2D
                                           : CL_MEM_OBJECT_IMAGE1D;
    }
    cl_image_format format = {object->image.channel_order, object->image.channel_type};
    return clCreateImage(driver->context, flags, &format, &shape, bytes, NULL);
}

static cl_sampler make_sampler(const struct driver *driver, uint32_t bits)
{
    static const cl_addressing_mode modes[] = {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                               CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                               CL_ADDRESS_MIRRORED_REPEAT};
    return clCreateSampler(driver->context, bits & EXECUTE_NORMALIZED,
                           modes[bits % EXECUTE_NEAREST / 2],
                           bits & EXECUTE_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, NULL);
}

static void *read_back(const struct driver *driver, cl_mem memory,
                       const struct execute_object *object)
{
    void *bytes = alloc_bytes(object->size);
    if (object->image.channel_order)
        MUST(clEnqueueReadImage(driver->queue, memory, CL_TRUE, (size_t[3]){0},
                                object->image.layout.extent, 0, 0, bytes, 0, NULL, NULL));
    else
        MUST(clEnqueueReadBuffer(driver->queue, memory, CL_TRUE, 0, object->size, bytes, 0, NULL,
                                 NULL));
    return bytes;
}

void *driver_run(const struct driver *driver, const char *kernel, const struct sketch *sketch,
                 size_t wanted, bool has_layers)
{
    cl_kernel function = clCreateKernel(driver->program, kernel, NULL);
    cl_mem memory[FIXTURE_MAX_ARGUMENTS] = {0};
    cl_sampler sampler = NULL;
    for (size_t i = 0; i < sketch->launch.object_count; i++)
        memory[i] = make_memory(driver, sketch, &sketch->objects[i], has_layers);
    for (cl_uint i = 0; i < sketch->launch.argument_count; i++) {
        const struct execute_argument *argument = &sketch->arguments[i];
        if (argument->form == EXECUTE_OBJECT) {
            MUST(clSetKernelArg(function, i, sizeof(cl_mem), &memory[argument->object]));
        } else if (argument->form == EXECUTE_SAMPLER) {
            sampler = make_sampler(driver, argument->sampler);
            MUST(clSetKernelArg(function, i, sizeof(cl_sampler), &sampler));
        } else {
            MUST(clSetKernelArg(function, i, argument->size, argument->value));
        }
    }
    const struct trace_geometry *shape = &sketch->launch.geometry;
    MUST(clEnqueueNDRangeKernel(driver->queue, function, shape->dimensions, shape->offset,
                                shape->global, shape->local, 0, NULL, NULL));
    uint32_t object = sketch->arguments[wanted].object;
    void *bytes = read_back(driver, memory[object], &sketch->objects[object]);
    for (size_t i = 0; i < sketch->launch.object_count; i++)
        clReleaseMemObject(memory[i]);
    if (sampler)
        clReleaseSampler(sampler);
    clReleaseKernel(function);
    return bytes;
}

static bool is_same(const char *kernel, const struct execute_result *result, const uint32_t *theirs)
{
    if (result->unchecked || result->hazard_count) {
        char *hazards = sketch_hazards(result);
        print_error("%s: %s\n", kernel, hazards);
        free(hazards);
        return false;
    }
    const uint32_t *ours = result->outputs->bytes;
    for (size_t i = 0; i < result->outputs->size / sizeof *ours; i++)
        if (ours[i] != theirs[i]) {
            print_error("%s: word %zu is %#x and not %#x\n", kernel, i, ours[i], theirs[i]);
            return false;
        }
    return true;
}

bool driver_agrees(const struct sketch_tools *tools, struct kernel_program *program,
                   const char *kernel, struct sketch *sketch, const uint32_t *theirs)
{
    struct kernel_code *code = fixture_code(tools->analyzer, program, kernel);
    for (enum execute_pass pass = EXECUTE_CAREFUL; pass < EXECUTE_PASS_COUNT; pass++) {
        sketch->launch.first_pass = pass;
        if (!is_same(kernel, executor_run(tools->executor, code, &sketch->launch), theirs))
            return false;
    }
    return true;
}
