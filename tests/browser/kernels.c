/* Launches each kernel of faults.cl, whose path is the argument, and makes one enqueue fail. */
#include "steps.h"

static cl_command_queue queue;
static cl_program program;

static void run(const char *name, cl_mem memory, cl_uint dimensions, const size_t *global,
                const size_t *local)
{
    cl_kernel kernel = case_kernel(program, name);
    set_buffer(kernel, 0, memory);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, NULL));
    CHECK(clFinish(queue));
}

static void run_in_line(const char *name, cl_mem memory)
{
    run(name, memory, 1, AT(ITEMS), AT(64));
}

int main(int argc, char **argv)
{
    static char source[SIZE], zeroes[SIZE];
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    CHECK(!file || !fread(source, 1, sizeof source - 1, file) || fclose(file));
    case_start(2, (char *[]){argv[0], (char[]){"racy"}});
    queue = case_queue(IN_ORDER);
    program = case_program(source, "");
    const char *names[] = {"overrun", "underrun",      "diverge",
                           "spin",    "use_unwritten", "forget_copy"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        run_in_line(names[i], case_buffer(SIZE));
    run_in_line("write_input", buffer_with(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, SIZE, zeroes));
    run("shift", case_buffer(SIZE), 2, AT(32, 32), AT(8, 8));
    run("off_the_image",
        image_of((cl_image_desc){
            .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 32, .image_height = 16}),
        2, AT(32, 16), NULL);
    return clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL) == CL_SUCCESS;
}
