/* One launch stores a divisor in a program-scope variable, and the next computes its index with it,
 * so that two work-items share each element. The fix stores 1.
 *
 * expect: work-item-race error
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

static const char *source =
    "global int divisor = 1;\n"
    "kernel void choose(int value) { divisor = value; }\n"
    "kernel void number(global int *out) { out[get_global_id(0) / divisor] = get_global_id(0); }\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t room = 0;
    clGetDeviceInfo(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof room, &room, NULL);
    case_require(room > 0, "program-scope variables");
    cl_int value = racy ? 2 : 1;
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_program program = case_program(source, "-cl-std=CL3.0");
    cl_kernel choose = case_kernel(program, "choose"), number = case_kernel(program, "number");
    CHECK(clSetKernelArg(choose, 0, sizeof value, &value));
    launch(queue, choose, 1, NULL);
    set_buffer(number, 0, case_buffer(SIZE));
    launch(queue, number, 64, NULL); /* HERE */
    CHECK(clFinish(queue));
    return 0;
}
