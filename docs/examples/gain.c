/* Amplifies blocks of samples on one queue and reads them back on another.
 *
 *   cc -g gain.c -lOpenCL -o gain
 *   clrace run -- ./gain racy
 *   clrace run -- ./gain fixed
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 1024, SIZE = SAMPLES * sizeof(float), BLOCKS = 40 };

static const char *source = "kernel void scale(global float *samples, float gain)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    samples[i] *= gain;\n"
                            "}\n";

static cl_command_queue compute, transfer;
static cl_kernel scale;
static cl_mem samples;
static float block[SAMPLES];

static void check(cl_int status)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "gain: OpenCL error %d\n", status);
    exit(1);
}

static void apply_gain(float gain, cl_event *done)
{
    const size_t count = SAMPLES;
    check(clSetKernelArg(scale, 0, sizeof samples, &samples));
    check(clSetKernelArg(scale, 1, sizeof gain, &gain));
    check(clEnqueueNDRangeKernel(compute, scale, 1, NULL, &count, NULL, 0, NULL, done));
}

static void filter_racy(void)
{
    apply_gain(2, NULL);
    check(clEnqueueReadBuffer(transfer, samples, CL_TRUE, 0, SIZE, block, 0, NULL, NULL));
}

static void filter_fixed(void)
{
    cl_event done;
    apply_gain(2, &done);
    check(clFlush(compute));
    check(clEnqueueReadBuffer(transfer, samples, CL_TRUE, 0, SIZE, block, 1, &done, NULL));
    check(clReleaseEvent(done));
}

static void set_up(void)
{
    cl_int status;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    compute = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    transfer = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    samples = clCreateBuffer(context, CL_MEM_READ_WRITE, SIZE, NULL, &status);
    check(status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    scale = clCreateKernel(program, "scale", &status);
    check(status);
}

int main(int argc, char **argv)
{
    if (argc != 2 || (strcmp(argv[1], "racy") != 0 && strcmp(argv[1], "fixed") != 0)) {
        fprintf(stderr, "usage: %s racy|fixed\n", argv[0]);
        return 2;
    }
    set_up();
    int right = 0;
    for (int i = 0; i < BLOCKS; i++) {
        const float level = 1;
        check(clEnqueueFillBuffer(compute, samples, &level, sizeof level, 0, SIZE, 0, NULL, NULL));
        check(clFinish(compute));
        if (strcmp(argv[1], "racy") == 0)
            filter_racy();
        else
            filter_fixed();
        right += block[0] == 2 && block[SAMPLES - 1] == 2;
    }
    check(clFinish(compute));
    printf("%d of %d blocks came out right\n", right, BLOCKS);
    return 0;
}
