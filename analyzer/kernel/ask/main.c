/* clrace-ask: builds the source on its standard input for the device that its arguments describe,
 * and prints the build log. It launches nothing.
 *
 * It is a program of its own so that a driver can neither crash nor hang the analyzer. The loader
 * finds drivers as the user has set it up; the arguments only choose among them. It does one job
 * and exits, so it frees nothing. */
#include "base/alloc.h"
#include "base/files.h"
#include "kernel/ask/protocol.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ITEMS = 256, MAX_TEXT = 1 << 16, MAX_SOURCE = 64 << 20 };

/* Not linked, so that clrace can be installed where there is no OpenCL. */
static void *loader;
#define CL(name) ((__typeof__(name) *)dlsym(loader, #name))

static const char *device_text(cl_device_id device, cl_device_info parameter)
{
    char *text = alloc_zeroed(MAX_TEXT + 1, 1);
    CL(clGetDeviceInfo)(device, parameter, MAX_TEXT, text, NULL);
    return text;
}

static const char *platform_text(cl_platform_id platform, cl_platform_info parameter)
{
    char *text = alloc_zeroed(MAX_TEXT + 1, 1);
    CL(clGetPlatformInfo)(platform, parameter, MAX_TEXT, text, NULL);
    return text;
}

static bool matches(cl_platform_id platform, cl_device_id device, char **wanted)
{
    const char *driver = alloc_format("%s, %s", device_text(device, CL_DRIVER_VERSION),
                                      platform_text(platform, CL_PLATFORM_VERSION));
    return !strcmp(wanted[ASK_NAME], device_text(device, CL_DEVICE_NAME)) &&
           !strcmp(wanted[ASK_VERSION], device_text(device, CL_DEVICE_VERSION)) &&
           !strcmp(wanted[ASK_EXTENSIONS], device_text(device, CL_DEVICE_EXTENSIONS)) &&
           (!*wanted[ASK_DRIVER] || !strcmp(wanted[ASK_DRIVER], driver));
}

static cl_device_id find_device(char **wanted)
{
    cl_platform_id platforms[MAX_ITEMS] = {0};
    CL(clGetPlatformIDs)(MAX_ITEMS - 1, platforms, NULL);
    for (cl_platform_id *platform = platforms; *platform; platform++) {
        cl_device_id devices[MAX_ITEMS] = {0};
        if (!strcmp(wanted[ASK_PLATFORM], platform_text(*platform, CL_PLATFORM_NAME)))
            CL(clGetDeviceIDs)(*platform, CL_DEVICE_TYPE_ALL, MAX_ITEMS - 1, devices, NULL);
        for (cl_device_id *device = devices; *device; device++)
            if (matches(*platform, *device, wanted))
                return *device;
    }
    return NULL;
}

static bool print_log(cl_device_id device, const char *source, const char *options)
{
    cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program =
        context ? CL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL) : NULL;
    if (!program)
        return false;
    CL(clBuildProgram)(program, 1, &device, options, NULL, NULL);
    size_t size = 0;
    CL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = alloc_zeroed(size + 1, 1);
    CL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    bool is_printed = puts(log) >= 0 && fflush(stdout) == 0;
    CL(clReleaseProgram)(program); /* which removes the driver's temporary files */
    return is_printed;
}

int main(int argc, char **argv)
{
    size_t size;
    const char *source =
        argc == 1 + ASK_ARGUMENT_COUNT ? files_read(dup(STDIN_FILENO), MAX_SOURCE, &size) : NULL;
    if (!source) {
        fputs("this program is a part of clrace, which runs it\n", stderr);
        return 1;
    }
    loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    cl_device_id device = loader ? find_device(argv + 1) : NULL;
    if (!device)
        fputs(ASK_NO_SUCH_DEVICE "\n", stderr);
    _exit(!device || !print_log(device, source, argv[1 + ASK_OPTIONS]));
}
