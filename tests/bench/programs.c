/* programs LOAD COUNT: builds much code, for the stand-in driver, which compiles none of it. */
#include "case.h"

static void launch_once(cl_command_queue queue, cl_program program, const char *name)
{
    static cl_mem buffer;
    buffer = buffer ? buffer : case_buffer(4096);
    cl_kernel kernel = case_kernel(program, name);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){64}, &(size_t){64}, 0, NULL,
                                 NULL));
    CHECK(clFinish(queue));
    CHECK(clReleaseKernel(kernel));
}

/* One kernel with many loops, each with a counter of its own. */
static void loops(cl_command_queue queue, FILE *source, char *const *text, int count)
{
    fputs("kernel void k(global int *a)\n{\n    int i = get_global_id(0);\n", source);
    for (int i = 0; i < count; i++)
        fprintf(source, "    for (int j = 0; j < 3; j++) a[i] += %d;\n", i);
    fputs("}\n", source);
    fflush(source);
    launch_once(queue, case_program(*text, ""), "k");
}

/* One program with many kernels, all of which are launched. */
static void kernels(cl_command_queue queue, FILE *source, char *const *text, int count)
{
    for (int i = 0; i < count; i++)
        fprintf(source, "kernel void k%d(global int *a) { a[get_global_id(0)] *= %d; }\n", i, i);
    fflush(source);
    cl_program program = case_program(*text, "");
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "k%d", i);
        launch_once(queue, program, name);
    }
}

/* Programs of 1 MiB that are released and never launched. */
static void big_programs(FILE *source, char *const *text, int count)
{
    for (int i = 0; i < count; i++) {
        rewind(source);
        fprintf(source, "kernel void k(global int *a) { *a = %d; }%*s", i, 1 << 20, "");
        fflush(source);
        CHECK(clReleaseProgram(case_program(*text, "")));
    }
}

int main(int argc, char **argv)
{
    case_require(argc == 3, "load and count");
    case_start(2, (char *[]){argv[0], (char[]){"fixed"}});
    char *text;
    size_t size;
    FILE *source = open_memstream(&text, &size);
    int count = (int)strtol(argv[2], NULL, 10);
    if (!strcmp(argv[1], "loops"))
        loops(case_queue(0), source, &text, count);
    else if (!strcmp(argv[1], "kernels"))
        kernels(case_queue(0), source, &text, count);
    else if (!strcmp(argv[1], "big-programs"))
        big_programs(source, &text, count);
    else
        case_require(false, "such load");
    return 0;
}
