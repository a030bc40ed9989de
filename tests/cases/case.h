/* Set-up shared by every case: one device, one context, checked calls. */
#ifndef CASE_H
#define CASE_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CASE_BROKEN = 3, CASE_UNSUPPORTED = 77, CASE_MOST_QUEUES = 16 };

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static bool racy; /* true for `case racy`, false for `case fixed` */

static cl_command_queue case_queues[CASE_MOST_QUEUES];
static atomic_int case_queue_count;

#define LOAD(name) ((__typeof__(&(name)))clGetExtensionFunctionAddressForPlatform(platform, #name))
#define CHECK(call) case_check((call), #call, __LINE__)

static inline void case_check(cl_int status, const char *what, int line)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "line %d: %s: OpenCL error %d\n", line, what, status);
    exit(CASE_BROKEN);
}

/* Ends the case as skipped when the driver lacks a feature. */
static inline void case_require(bool supported, const char *feature)
{
    if (supported)
        return;
    fprintf(stderr, "skipped: no %s\n", feature);
    exit(CASE_UNSUPPORTED);
}

static inline void case_require_extension(const char *name)
{
    static char extensions[16384];
    CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    case_require(strstr(extensions, name) != NULL, name);
}

static inline void case_start(int argc, char **argv)
{
    if (argc != 2 || (strcmp(argv[1], "racy") != 0 && strcmp(argv[1], "fixed") != 0)) {
        fprintf(stderr, "usage: %s racy|fixed\n", argv[0]);
        exit(2);
    }
    racy = strcmp(argv[1], "racy") == 0;
    cl_int status;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
}

static inline cl_command_queue case_queue(cl_command_queue_properties properties)
{
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(context, device, properties, &status);
    case_require(status != CL_INVALID_QUEUE_PROPERTIES, "such queue");
    CHECK(status);
    return case_queues[atomic_fetch_add(&case_queue_count, 1)] = queue;
}

/* Flushes, then finishes, every queue that case_queue made. */
static inline int case_end(void)
{
    for (int i = 0; i < case_queue_count; i++)
        CHECK(clFlush(case_queues[i]));
    for (int i = 0; i < case_queue_count; i++)
        CHECK(clFinish(case_queues[i]));
    return 0;
}

static inline void case_give_up(int signal_number)
{
    (void)signal_number;
    _exit(0);
}

/* Call just before a wait that may never end. A signal ends the run, as a watchdog thread could be
 * taken for one that might still come to help. */
static inline void case_may_hang(void)
{
    if (!racy)
        return;
    signal(SIGALRM, case_give_up);
    alarm(1);
}

/* A read-write buffer of zeroes. */
static inline cl_mem case_buffer(size_t size)
{
    cl_int status;
    void *zeroes = calloc(1, size);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, zeroes, &status);
    CHECK(status);
    free(zeroes);
    return buffer;
}

static inline cl_program case_program(const char *source, const char *options)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (status != CL_SUCCESS) {
        static char log[16384];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fputs(log, stderr);
    }
    CHECK(status);
    return program;
}

static inline cl_kernel case_kernel(cl_program program, const char *name)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    CHECK(status);
    return kernel;
}

#endif
