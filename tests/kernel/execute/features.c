/* Holds the optional features of OpenCL C against a driver, from source and from SPIR-V. Each
 * kernel of features.cl is compiled only where the driver has what it needs. */
#include "driver.h"
#include "kernel/compile/text.h"
#include "spirv.h"

#include <glib.h>

enum { GROUP = 32 };

static uint32_t sub_group_size(const struct driver *driver, const char *name)
{
    size_t size = 0;
    cl_kernel kernel = clCreateKernel(driver->program, name, NULL);
    clGetKernelSubGroupInfo(kernel, driver->device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                            sizeof(size_t), &(size_t){GROUP}, sizeof size, &size, NULL);
    clReleaseKernel(kernel);
    return (uint32_t)size;
}

static size_t count_differences(const struct sketch_tools *tools, const struct driver *driver,
                                const char *source, const char *name)
{
    struct sketch *sketch = sketch_read("64/32 zeros:2048 random:256");
    if (strstr(name, "sub_group"))
        sketch->launch.sub_group_size = sub_group_size(driver, name);
    uint32_t *theirs = driver_run(driver, name, sketch, 0, false);
    char *options = alloc_format("-cl-std=CL3.0 -DONLY -DONLY_%s", name);
    struct kernel_program *programs[] = {fixture_build(tools->analyzer, source, options),
                                         spirv_build(tools->analyzer, source, options)};
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(programs) && programs[i]; i++) {
        bool agrees = driver_agrees(tools, programs[i], name, sketch, theirs);
        print_message("%s from %s %s\n", name, i ? "SPIR-V" : "source",
                      agrees ? "agrees" : "DIFFERS");
        wrong += !agrees;
    }
    free(options);
    free(theirs);
    sketch_free(sketch);
    return wrong;
}

static void results_equal_the_drivers(void **state)
{
    char *source = text_read(KERNELS, SIZE_MAX).data, list[1024];
    struct driver driver = driver_open(source, "-w -cl-std=CL3.0");
    assert_int_equal(
        clGetProgramInfo(driver.program, CL_PROGRAM_KERNEL_NAMES, sizeof list, list, NULL),
        CL_SUCCESS);
    char **names = g_strsplit(list, ";", 0);
    size_t wrong = 0;
    assert_non_null(*names);
    for (char **name = names; *name; name++)
        wrong += count_differences(*state, &driver, source, *name);
    g_strfreev(names);
    driver_close(&driver);
    free(source);
    assert_int_equal(wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SKETCH_TEST(results_equal_the_drivers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
