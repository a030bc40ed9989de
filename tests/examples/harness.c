/* Runs a code block of docs/rules, which the test passes as the file SNIPPET. The block is a kernel
 * (SNIPPET_KERNEL), a function `work` for two threads (SNIPPET_THREADS), or statements. */
#include "case.h"
#include <sched.h>
#include <stdatomic.h>

enum { ITEMS = 256, GROUP = 64, USED_ITEMS = 250, THREADS = 2 };

/* The names that the pages use. */
size_t items = ITEMS, size = ITEMS * sizeof(cl_int);
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
cl_program program;
cl_kernel kernel;
cl_int host[ITEMS];

void prepare_input(void);
void work(cl_command_queue queue, cl_mem buffer);

/* Takes until the other thread has come this far too. */
void prepare_input(void)
{
    static atomic_int arrived;
    atomic_fetch_add(&arrived, 1);
    while (atomic_load(&arrived) < THREADS)
        sched_yield();
    usleep(1000);
}

#if defined SNIPPET_THREADS
#include SNIPPET

static void *run_work(void *turn)
{
    cl_command_queue queue = case_queue(0);
    cl_mem buffer = case_buffer(size);
    usleep(turn ? 20000 : 0);
    work(queue, buffer);
    CHECK(clFinish(queue));
    return NULL;
}

static void run_snippet(void)
{
    pthread_t first, second;
    pthread_create(&first, NULL, run_work, NULL);
    pthread_create(&second, NULL, run_work, &first);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
}
#elif defined SNIPPET_KERNEL
static const char *source =
#include SNIPPET
    ;

static void run_snippet(void)
{
    const size_t group = GROUP;
    const cl_int count = USED_ITEMS;
    cl_uint arguments;
    cl_command_queue queue = case_queue(0);
    cl_mem buffer = case_buffer(size);
    CHECK(clCreateKernelsInProgram(case_program(source, ""), 1, &kernel, NULL));
    CHECK(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    if (arguments > 1)
        CHECK(clSetKernelArg(kernel, 1, sizeof count, &count));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
    CHECK(clFinish(queue));
}
#else
static void run_snippet(void)
{
    cl_command_queue compute = case_queue(0), transfer = case_queue(0), queue = compute;
    cl_mem buffer = case_buffer(size);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
#ifdef SNIPPET
#include SNIPPET
#endif
    CHECK(clFinish(queue));
    CHECK(clFinish(transfer));
}
#endif

int main(int argc, char **argv)
{
    case_start(argc, argv);
    program = case_program("kernel void bump(global int *a) { a[get_global_id(0)] += 1; }", "");
    kernel = case_kernel(program, "bump");
    run_snippet();
    return 0;
}
