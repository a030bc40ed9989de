/* solver TURNS: the power method on CLBlast, which is loaded at run time so that the build needs
 * none of it. */
#include "steps.h"

#include <dlfcn.h>

enum { ORDER = 512, ROW_MAJOR = 101, NOT_TRANSPOSED = 111 };

typedef int gemv(int layout, int transposition, size_t rows, size_t columns, float alpha, cl_mem a,
                 size_t a_offset, size_t pitch, cl_mem x, size_t x_offset, size_t x_step,
                 float beta, cl_mem y, size_t y_offset, size_t y_step, cl_command_queue *queue,
                 cl_event *event);
typedef int nrm2(size_t count, cl_mem norm, size_t norm_offset, cl_mem x, size_t x_offset,
                 size_t x_step, cl_command_queue *queue, cl_event *event);

static cl_mem numbers(size_t count)
{
    float *values = calloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(1 + i % 7);
    cl_mem buffer = buffer_with(CL_MEM_COPY_HOST_PTR, count * sizeof *values, values);
    free(values);
    return buffer;
}

int main(int argc, char **argv)
{
    void *library = dlopen("libclblast.so.1", RTLD_NOW);
    case_require(argc == 2 && library, "number of turns, or no CLBlast");
    gemv *multiply = dlsym(library, "CLBlastSgemv");
    nrm2 *measure = dlsym(library, "CLBlastSnrm2");
    case_start(2, (char *[]){argv[0], (char[]){"fixed"}});
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem matrix = numbers((size_t)ORDER * ORDER), norm = numbers(1);
    cl_mem vectors[] = {numbers(ORDER), numbers(ORDER)};
    float length = 1;
    for (long turn = 0, turns = strtol(argv[1], NULL, 10); turn < turns; turn++) {
        cl_mem from = vectors[turn % 2], to = vectors[1 - turn % 2];
        CHECK(multiply(ROW_MAJOR, NOT_TRANSPOSED, ORDER, ORDER, 1 / length, matrix, 0, ORDER, from,
                       0, 1, 0, to, 0, 1, &queue, NULL));
        CHECK(measure(ORDER, norm, 0, to, 0, 1, &queue, NULL));
        CHECK(clEnqueueReadBuffer(queue, norm, CL_TRUE, 0, sizeof length, &length, 0, NULL, NULL));
    }
    printf("eigenvalue=%g\n", (double)length);
    return case_end();
}
