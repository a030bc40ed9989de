/* An index in a program-scope variable starts out of bounds. The fix first sets it, in a kernel
 * that is not analysed because of its goto, so the initial value then proves nothing.
 *
 * expect: out-of-bounds error
 * needs: data
 */
#include "steps.h"

static const char *source =
    "global int at = 1024;\n"
    "kernel void rewind(int n) { if (n) goto within; while (at > 0) { at--; within: n++; } }\n"
    "kernel void put(global int *out) { out[at] = 1; }\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t room = 0;
    clGetDeviceInfo(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof room, &room, NULL);
    case_require(room > 0, "program-scope variables");
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_program program = case_program(source, "-cl-std=CL3.0");
    cl_kernel rewinding = case_kernel(program, "rewind"), put = case_kernel(program, "put");
    CHECK(clSetKernelArg(rewinding, 0, sizeof one, &one));
    if (!racy)
        launch(queue, rewinding, 1, NULL);
    set_buffer(put, 0, sub_buffer(case_buffer(2 * SIZE), 0, SIZE));
    launch(queue, put, 1, NULL); /* HERE */
    return case_end();
}
