/* One program is built for each of two devices with its own -D, and each writes one buffer. In the
 * fix they are different buffers.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queues[2];
    queues_on_two_devices(queues);
    const char *source =
        "kernel void mark(global int *x, global int *y)\n"
        "{ OUT[get_global_id(0)] = 1; }";
    const char *options[] = {"-DOUT=x", racy ? "-DOUT=(x+1)" : "-DOUT=y"};
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_device_id devices[2];
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    for (int i = 0; i < 2; i++)
        CHECK(clBuildProgram(program, 1, &devices[i], options[i], NULL, NULL));
    cl_kernel mark = case_kernel(program, "mark");
    set_buffer(mark, 0, case_buffer(SIZE));
    set_buffer(mark, 1, case_buffer(SIZE));

    launch(queues[0], mark, 16, NULL); /* HERE */
    launch(queues[1], mark, 16, NULL); /* HERE */
    return case_end();
}
