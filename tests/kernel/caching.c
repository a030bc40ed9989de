/* Launches a racy kernel that includes where.h, and keeps its binary in program.bin as OpenCV and
 * pyopencl do. */
#include "case.h"

static const char *source = "#include \"where.h\"\n"
                            "kernel void mark(global int *a) { a[WHERE] = get_global_id(0); }\n";
static unsigned char binary[1 << 22];

static cl_program load(FILE *file)
{
    cl_int status;
    size_t size = fread(binary, 1, sizeof binary, file);
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size,
                                                   &(const unsigned char *){binary}, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    return program;
}

static cl_program build_and_save(FILE *file)
{
    size_t size;
    cl_program program = case_program(source, "-I.");
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    case_require(size <= sizeof binary, "small binaries");
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), &(unsigned char *){binary},
                           NULL));
    fwrite(binary, 1, size, file);
    return program;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    FILE *saved = fopen("program.bin", "r"), *file = saved ? saved : fopen("program.bin", "w");
    case_require(file != NULL, "a folder that can be written");
    cl_kernel mark = case_kernel(saved ? load(file) : build_and_save(file), "mark");
    fclose(file);
    cl_mem buffer = case_buffer(64);
    cl_command_queue queue = case_queue(0);
    CHECK(clSetKernelArg(mark, 0, sizeof buffer, &buffer));
    CHECK(clEnqueueNDRangeKernel(queue, mark, 1, NULL, &(size_t){16}, NULL, 0, NULL, NULL));
    CHECK(clFinish(queue));
    return 0;
}
