/* An audio filter with several hazards, to fill a report. */
#include "case.h"

enum { SAMPLES = 4096, BLOCK = 1024 * sizeof(float) };

static const char *source = "kernel void scale(global float *samples, float gain)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    samples[i] *= gain;\n"
                            "}\n";

static cl_command_queue compute, transfer;
static float input[SAMPLES], output[SAMPLES];

static cl_event upload(cl_mem samples)
{
    cl_event done;
    clEnqueueWriteBuffer(transfer, samples, CL_FALSE, 0, sizeof input, input, 0, NULL, &done);
    clFlush(transfer);
    return done;
}

static void apply_gain(cl_kernel scale, cl_mem samples, cl_event uploaded)
{
    size_t count = SAMPLES / 2;
    clSetKernelArg(scale, 0, sizeof samples, &samples);
    clSetKernelArg(scale, 1, sizeof(float), &(float){0.5F});
    clEnqueueNDRangeKernel(compute, scale, 1, NULL, &count, NULL, 1, &uploaded, NULL);
}

static void download(cl_mem samples)
{
    size_t first = BLOCK, size = 2 * BLOCK;
    clEnqueueReadBuffer(transfer, samples, CL_TRUE, first, size, output, 0, NULL, NULL);
}

static void send_taps(void)
{
    cl_mem on_device = case_buffer(BLOCK);
    float *taps = calloc(1, BLOCK);
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueWriteBuffer(transfer, on_device, CL_FALSE, 0, BLOCK, taps, 1, &gate, NULL);
    memset(taps, 1, BLOCK);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(transfer);
    free(taps);
}

static void fetch_peak(cl_mem samples)
{
    static float peak;
    clEnqueueReadBuffer(compute, samples, CL_FALSE, 0, sizeof peak, &peak, 0, NULL, NULL);
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    compute = case_queue(0);
    transfer = case_queue(0);
    cl_mem samples = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof input, NULL, NULL);
    cl_kernel scale = case_kernel(case_program(source, ""), "scale");
    for (int block = 0; racy && block < 40; block++) {
        apply_gain(scale, samples, upload(samples));
        download(samples);
        clFinish(compute);
    }
    if (racy) {
        send_taps();
        fetch_peak(samples);
    }
    return 0;
}
