/* Launches the kernel `first` of the files that it joins into one string, and waits for it. */
#include "case.h"

int main(int argc, char **argv)
{
    static char source[4096];
    size_t size = 0;
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "re");
        size += fread(source + size, 1, sizeof source - size - 1, file);
        fclose(file);
    }
    case_start(2, (char *[]){argv[0], (char[]){"racy"}});
    cl_command_queue queue = case_queue(0);
    cl_kernel kernel = case_kernel(case_program(source, ""), "first");
    cl_mem buffer = case_buffer(256);
    const cl_int zero = 0;
    size_t items = 16;
    CHECK(clEnqueueFillBuffer(queue, buffer, &zero, sizeof zero, 0, 256, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    CHECK(clFlush(queue));
    puts("waiting");
    fflush(stdout);
    CHECK(clFinish(queue));
    return 0;
}
