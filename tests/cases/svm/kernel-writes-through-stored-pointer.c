/* The source of a pending write changes. In the fix that can be the work of the kernel before it, which
 * writes through a system pointer that it loads. The stand-in driver runs no kernel, so the host stands in
 * for it.
 *
 * expect: host-memory-race error
 * level: fast
 * needs: host-hooks
 * stand-in: only
 */
#include "steps.h"

struct job {
    cl_int *out, seen;
};

static const char source[] =
    "typedef struct { global int *out; int seen; } job;\n"
    "kernel void step(global job *j) { STEP; }";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in();
    cl_command_queue queue = case_queue(IN_ORDER);
    const char *options = racy ? "-cl-std=CL2.0 -DSTEP=j->seen=*j->out" : "-cl-std=CL2.0 -DSTEP=*j->out=7";
    cl_kernel kernel = case_kernel(case_program(source, options), "step");
    static cl_int out[ITEMS];
    struct job *job = (struct job *)fine_svm(sizeof *job);
    job->out = out;
    CHECK(clSetKernelArgSVMPointer(kernel, 0, job));

    launch(queue, kernel, 1, NULL);
    CHECK(clEnqueueWriteBuffer(queue, case_buffer(SIZE), CL_FALSE, 0, SIZE, out, 0, NULL, NULL)); /* HERE */
    out[0] = 7;
    return case_end();
}
