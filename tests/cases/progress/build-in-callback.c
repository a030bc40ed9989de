/* A callback builds a program and waits for the build. The fix passes a notify function, so the
 * build need not block.
 *
 * expect: deadlock error
 * stand-in: only
 */
#include "steps.h"

static void CL_CALLBACK built(cl_program program, void *unused)
{
    (void)program, (void)unused;
}

static void CL_CALLBACK prepare(cl_event event, cl_int status, void *program)
{
    (void)event, (void)status;
    CHECK(clBuildProgram(program, 1, &device, "", racy ? NULL : built, NULL)); /* HERE */
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* it runs the callback before the program ends */
    cl_int status;
    const char *source = "kernel void idle(void) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);

    CHECK(clSetEventCallback(marker(case_queue(IN_ORDER), NULL), CL_COMPLETE, prepare, program));
    return case_end();
}
