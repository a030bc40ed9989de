/* Runs a sketch on the first OpenCL device, as an oracle for the executor. */
#ifndef CLRACE_TESTS_EXECUTE_DRIVER_H
#define CLRACE_TESTS_EXECUTE_DRIVER_H

#include "sketch.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

struct driver {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
};

/* Whether the first device lists the extension, or the feature of OpenCL C. */
bool driver_has(const char *name);
struct driver driver_open(const char *source, const char *options);
void driver_close(const struct driver *driver);
/* Gives what the argument `wanted` holds afterwards, for the caller to free. Each object must be a
 * whole storage. An image's type follows from its extent: with `has_layers` the last one counts
 * them. */
void *driver_run(const struct driver *driver, const char *kernel, const struct sketch *sketch,
                 size_t wanted, bool has_layers);
/* Whether the executor, in every pass, is silent and leaves `theirs` in the first argument. */
bool driver_agrees(const struct sketch_tools *tools, struct kernel_program *program,
                   const char *kernel, struct sketch *sketch, const uint32_t *theirs);

#endif
