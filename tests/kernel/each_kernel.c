/* each_kernel OPTIONS FILE...: builds the files as one source, launches each kernel
 * k(global int *p) on zeroes, and prints its name and the first element that it changed. */
#include "case.h"

enum { ELEMENTS = 1 << 20, MOST = 16 };

static const char *contents(const char *path)
{
    FILE *file = fopen(path, "r");
    char *text = NULL;
    case_require(file && getdelim(&text, &(size_t){0}, '\0', file) > 0, "readable source");
    fclose(file);
    return text;
}

static void launch(cl_command_queue queue, cl_kernel kernel)
{
    static int values[ELEMENTS];
    char name[64];
    cl_mem buffer = case_buffer(sizeof values);
    CHECK(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){8}, &(size_t){8}, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    int first = 0;
    while (first < ELEMENTS && !values[first])
        first++;
    printf("%s %d\n", name, first);
}

int main(int argc, char **argv)
{
    case_start(2, (char *[]){argv[0], (char[]){"fixed"}});
    const char *parts[MOST];
    cl_uint count = 0;
    for (; count < MOST && (int)count + 2 < argc; count++)
        parts[count] = contents(argv[count + 2]);
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, count, parts, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, argv[1], NULL, NULL));
    cl_kernel kernels[MOST];
    CHECK(clCreateKernelsInProgram(program, MOST, kernels, &count));
    cl_command_queue queue = case_queue(0);
    for (cl_uint i = 0; i < count; i++)
        launch(queue, kernels[i]);
    return 0;
}
