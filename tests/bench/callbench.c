/* Loops that show what an interposer adds on the host: callbench LOOP ITERATIONS [THREADS].
 *
 * Each thread has its own kernel, queue and buffers. It runs one round of the loop, and another for
 * each line on standard input. It prints the device, the wall time of an iteration in each round,
 * and the peak resident memory, as lines of key=value. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { FINISH_EVERY = 256, MAX_THREADS = 256, TRANSFER_BYTES = 64 << 20 };

static const char *source = "kernel void add(global int *out, global const int *in, int k)"
                            "{ out[get_global_id(0)] = in[get_global_id(0)] + k; }";

struct worker {
    pthread_t thread;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem out, in, large;
    char *large_host;
    double start_ns, end_ns;
};

static cl_device_id device;
static cl_context context;
static cl_program program;
static void (*loop)(struct worker *, int);
static int iterations;
static pthread_barrier_t round_edge;
static bool is_over;

#define CHECK(call) check((call), __LINE__)

static void check(cl_int status, int line)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "callbench.c:%d: error %d\n", line, status);
    exit(1);
}

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static cl_mem create_buffer(size_t size, void *contents)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, contents, &status);
    CHECK(status);
    return buffer;
}

static cl_event create_user_event(void)
{
    cl_int status;
    cl_event event = clCreateUserEvent(context, &status);
    CHECK(status);
    return event;
}

static void set_arg_loop(struct worker *w, int count)
{
    for (cl_int i = 0; i < count; i++)
        CHECK(clSetKernelArg(w->kernel, 2, sizeof i, &i));
}

static void launch_loop(struct worker *w, int count)
{
    const size_t one = 1;
    for (cl_int i = 0; i < count; i++) {
        CHECK(clSetKernelArg(w->kernel, 0, sizeof w->out, &w->out));
        CHECK(clSetKernelArg(w->kernel, 1, sizeof w->in, &w->in));
        CHECK(clSetKernelArg(w->kernel, 2, sizeof i, &i));
        CHECK(clEnqueueNDRangeKernel(w->queue, w->kernel, 1, NULL, &one, &one, 0, NULL, NULL));
        if (i % FINISH_EVERY == FINISH_EVERY - 1)
            CHECK(clFinish(w->queue));
    }
    CHECK(clFinish(w->queue));
}

static void mutex_loop(struct worker *w, int count)
{
    static pthread_mutex_t shared = PTHREAD_MUTEX_INITIALIZER;
    (void)w;
    for (int i = 0; i < count; i++) {
        CHECK(pthread_mutex_lock(&shared));
        CHECK(pthread_mutex_unlock(&shared));
    }
}

static void malloc_loop(struct worker *w, int count)
{
    (void)w;
    for (int i = 0; i < count; i++) {
        void *volatile block = malloc(64);
        free(block);
    }
}

/* With memory on loan, each free must be compared with it. */
static void malloc_lending_loop(struct worker *w, int count)
{
    cl_int *lent = calloc(1, sizeof *lent);
    cl_event gate = create_user_event();
    CHECK(clEnqueueWriteBuffer(w->queue, w->in, CL_FALSE, 0, sizeof *lent, lent, 1, &gate, NULL));
    malloc_loop(w, count);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(w->queue));
    CHECK(clReleaseEvent(gate));
    free(lent);
}

static void transfer_bytes(struct worker *w, int count, size_t size)
{
    if (!w->large) {
        w->large_host = calloc(1, size);
        w->large = create_buffer(size, w->large_host);
    }
    for (int i = 0; i < count; i++) {
        CHECK(clEnqueueWriteBuffer(w->queue, w->large, CL_FALSE, 0, size, w->large_host, 0, NULL,
                                   NULL));
        CHECK(clFinish(w->queue));
        CHECK(clEnqueueReadBuffer(w->queue, w->large, CL_FALSE, 0, size, w->large_host, 0, NULL,
                                  NULL));
        CHECK(clFinish(w->queue));
    }
}

static void transfer_word_loop(struct worker *w, int count)
{
    transfer_bytes(w, count, sizeof(cl_int));
}

static void transfer_pages_loop(struct worker *w, int count)
{
    transfer_bytes(w, count, 64 << 10);
}

static void transfer_loop(struct worker *w, int count)
{
    transfer_bytes(w, count, TRANSFER_BYTES);
}

static void poll_loop(struct worker *w, int count)
{
    (void)w;
    cl_int state;
    cl_event event = create_user_event();
    for (int i = 0; i < count; i++)
        CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    CHECK(clSetUserEventStatus(event, CL_COMPLETE));
    CHECK(clReleaseEvent(event));
}

/* Objects, events and loans come and go, as in a long-running service. */
static void churn_loop(struct worker *w, int count)
{
    for (cl_int i = 0; i < count; i++) {
        cl_int status;
        cl_event written;
        cl_mem buffer = create_buffer(sizeof i, &i);
        cl_kernel kernel = clCreateKernel(program, "add", &status);
        CHECK(status);
        CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        CHECK(clEnqueueWriteBuffer(w->queue, buffer, CL_FALSE, 0, sizeof i, &i, 0, NULL, &written));
        CHECK(clWaitForEvents(1, &written));
        CHECK(clReleaseEvent(written));
        CHECK(clReleaseKernel(kernel));
        CHECK(clReleaseMemObject(buffer));
    }
}

static const struct {
    const char *name;
    void (*run)(struct worker *, int);
    int warm_up;
} loops[] = {
    {"set-arg", set_arg_loop, 256},
    {"launch", launch_loop, 256},
    {"mutex", mutex_loop, 256},
    {"malloc", malloc_loop, 256},
    {"malloc-lending", malloc_lending_loop, 256},
    {"transfer-word", transfer_word_loop, 1},
    {"transfer-pages", transfer_pages_loop, 1},
    {"transfer", transfer_loop, 1},
    {"poll", poll_loop, 256},
    {"churn", churn_loop, 256},
};
static int warm_up;

static void *work(void *argument)
{
    struct worker *w = argument;
    cl_int status, zero = 0;
    w->queue = clCreateCommandQueue(context, device, 0, &status);
    CHECK(status);
    w->kernel = clCreateKernel(program, "add", &status);
    CHECK(status);
    w->out = create_buffer(sizeof zero, &zero);
    w->in = create_buffer(sizeof zero, &zero);
    loop(w, warm_up);

    for (;;) {
        pthread_barrier_wait(&round_edge);
        if (is_over)
            return NULL;
        w->start_ns = now_ns();
        loop(w, iterations);
        w->end_ns = now_ns();
        pthread_barrier_wait(&round_edge);
    }
}

static void open_device(void)
{
    cl_int status;
    cl_platform_id platform;
    char platform_name[256], device_name[256], driver[256];
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL));
    CHECK(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver, driver, NULL));
    printf("platform=%s %s, %s\n", platform_name, driver, device_name);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
}

static double run_round(const struct worker *workers, int count)
{
    pthread_barrier_wait(&round_edge);
    pthread_barrier_wait(&round_edge);
    double first = workers->start_ns, last = workers->end_ns;
    for (int i = 1; i < count; i++) {
        first = workers[i].start_ns < first ? workers[i].start_ns : first;
        last = workers[i].end_ns > last ? workers[i].end_ns : last;
    }
    return last - first;
}

static void run_threads(int count)
{
    static struct worker workers[MAX_THREADS];
    CHECK(pthread_barrier_init(&round_edge, NULL, (unsigned)count + 1));
    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    char line[80];
    do {
        printf("wall_ns=%.2f\n", run_round(workers, count) / iterations);
        fflush(stdout);
    } while (fgets(line, sizeof line, stdin));
    is_over = true;
    pthread_barrier_wait(&round_edge);
    for (int i = 0; i < count; i++)
        CHECK(pthread_join(workers[i].thread, NULL));
}

int main(int argc, char **argv)
{
    int threads = argc == 4 ? atoi(argv[3]) : 1;
    for (size_t i = 0; (argc == 3 || argc == 4) && i < sizeof loops / sizeof *loops; i++) {
        if (strcmp(argv[1], loops[i].name) == 0) {
            loop = loops[i].run;
            warm_up = loops[i].warm_up;
            iterations = atoi(argv[2]);
        }
    }
    if (iterations <= 0 || threads <= 0 || threads > MAX_THREADS) {
        fprintf(stderr, "usage: %s LOOP ITERATIONS [THREADS]\n", argv[0]);
        return 2;
    }
    open_device();
    run_threads(threads);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak_kib=%ld\n", usage.ru_maxrss);
    return 0;
}
