/* Two unordered launches with no common argument update one variable at program scope. The fix
 * takes the second kernel from a program of its own, which has its own variable.
 *
 * expect: memory-race error
 * mentions: total
 * stand-in: only
 */
#include "steps.h"

static const char *source =
    "global int total;\n"
    "kernel void add(int amount) { total += amount; }\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_capability(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, CL_ULONG_MAX, "variables at program scope");
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    char version[256];
    CHECK(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    const char *options = strcmp(version, "OpenCL 3") >= 0 ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
    cl_program program = case_program(source, options);
    cl_kernel a = case_kernel(program, "add"), b = case_kernel(racy ? program : case_program(source, options), "add");
    CHECK(clSetKernelArg(a, 0, sizeof one, &one));
    CHECK(clSetKernelArg(b, 0, sizeof one, &one));

    launch(first, a, 1, NULL); /* HERE */
    launch(second, b, 1, NULL); /* HERE */
    return case_end();
}
