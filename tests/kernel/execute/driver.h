/* Runs a sketch on the first OpenCL device, as an oracle for the executor. */
#ifndef CLRACE_TESTS_EXECUTE_DRIVER_H
#define CLRACE_TESTS_EXECUTE_DRIVER_H

#include "sketch.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

struct driver {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
};

struct driver driver_open(const char *source, const char *options);
void driver_close(const struct driver *driver);
/* Gives what the argument `wanted` holds afterwards, for the caller to free. Each object must be a
 * whole storage. An image's type follows from its extent: with `has_layers` the last one counts
 * them. */
void *driver_run(const struct driver *driver, const char *kernel, const struct sketch *sketch,
                 size_t wanted, bool has_layers);

#endif
