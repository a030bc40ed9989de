/* A context and a queue on the first device. */
#ifndef CLRACE_TESTS_LAYER_RIG_H
#define CLRACE_TESTS_LAYER_RIG_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef CL
#define CL(function) function
#endif

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

static inline void require(int holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    _Exit(3);
}

struct rig {
    cl_platform_id platform;
    cl_context context;
    cl_command_queue queue;
};

static inline struct rig rig_open(void)
{
    struct rig rig;
    cl_device_id device;
    REQUIRE(CL(clGetPlatformIDs)(1, &rig.platform, NULL) == CL_SUCCESS);
    REQUIRE(CL(clGetDeviceIDs)(rig.platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    rig.context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    rig.queue = CL(clCreateCommandQueue)(rig.context, device, 0, NULL);
    REQUIRE(rig.queue != NULL);
    return rig;
}

/* Calls that the tests count in the trace. */
static inline void rig_finish(const struct rig *rig, long times)
{
    for (long i = 0; i < times; i++)
        REQUIRE(CL(clFinish)(rig->queue) == CL_SUCCESS);
}

/* The stand-in driver runs the callback inside clSetUserEventStatus. */
static inline void rig_call_back(const struct rig *rig, void (*callback)(cl_event, cl_int, void *),
                                 void *user_data)
{
    cl_event event = CL(clCreateUserEvent)(rig->context, NULL);
    REQUIRE(CL(clSetEventCallback)(event, CL_COMPLETE, callback, user_data) == CL_SUCCESS);
    REQUIRE(CL(clSetUserEventStatus)(event, CL_COMPLETE) == CL_SUCCESS);
}

int workload(void);

#endif
