/* A released buffer's handle is set as a kernel's buffer argument. The fix passes the same bits as
 * a number, as a program does that tags its work with addresses.
 *
 * expect: use-after-release error
 * also: release-before-user-event warning
 * fixed-gives: release-before-user-event warning
 */
#include "case.h"

static const char *source = "kernel void tag(global ulong *out, ulong value) { *out = value; }";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(0);
    cl_kernel tag = case_kernel(case_program(source, ""), "tag");
    cl_mem out = case_buffer(sizeof(cl_ulong)), dead = case_buffer(sizeof(cl_ulong));
    cl_ulong value = (uintptr_t)dead;
    cl_int status;
    /* A held fill keeps the driver's object alive, so that the racy mode does not crash. */
    cl_event gate = clCreateUserEvent(context, &status);
    CHECK(status);
    CHECK(clEnqueueFillBuffer(queue, dead, &value, sizeof value, 0, sizeof value, 1, &gate, NULL));
    CHECK(clReleaseMemObject(dead)); /* HERE */

    if (racy)
        clSetKernelArg(tag, 0, sizeof dead, &dead); /* HERE */
    CHECK(clSetKernelArg(tag, 0, sizeof out, &out));
    CHECK(clSetKernelArg(tag, 1, sizeof value, &value));
    CHECK(clEnqueueTask(queue, tag, 0, NULL, NULL));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
    return 0;
}
