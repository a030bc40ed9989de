/* A GL buffer is released on one queue while another reads it. The fix releases it after the read;
 * the acquire waits for a GL fence, which no OpenCL call completes or needs to flush.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"
#include <CL/cl_gl.h>

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver needs a GL context */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_int status;
    cl_mem shared = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, 1, &status);
    CHECK(status);
    cl_event acquired, drawn = LOAD(clCreateEventFromGLsyncKHR)(context, (cl_GLsync)&status, &status);
    CHECK(status);

    CHECK(clEnqueueAcquireGLObjects(first, 1, &shared, 1, &drawn, &acquired));
    cl_event copied = copy(second, shared, case_buffer(SIZE), acquired); /* HERE */
    cl_event after = racy ? NULL : copied;
    CHECK(clEnqueueReleaseGLObjects(first, 1, &shared, AFTER(after), NULL)); /* HERE */
    return case_end();
}
