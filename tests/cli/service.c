/* A program that runs until its input ends. Each argument is a step to take. */
#include "case.h"

enum { SIZE = 64, FLOOD_SIZE = 160 << 20 };

static cl_command_queue first, second;
static cl_event gate;
static pthread_t blocked[3];
static size_t blocked_count;

static void fill(cl_command_queue queue, cl_mem buffer)
{
    CHECK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, SIZE, 0, NULL, NULL));
}

static inline __attribute__((always_inline)) void race(void)
{
    cl_mem buffer = case_buffer(SIZE);
    fill(first, buffer);
    fill(second, buffer);
    CHECK(clFinish(first));
    CHECK(clFinish(second));
}

static void race_early(void)
{
    race();
}

static void race_late(void)
{
    race();
}

static void *wait_for_gate(void *unused)
{
    clWaitForEvents(1, &gate);
    return unused;
}

static void *read_behind_gate(void *unused)
{
    char result[SIZE];
    clEnqueueReadBuffer(case_queue(0), case_buffer(SIZE), CL_TRUE, 0, SIZE, result, 1, &gate, NULL);
    return unused;
}

/* The fill would be an error if the unmap were not paired with the map. */
static void *map_behind_gate(void *unused)
{
    cl_command_queue queue = case_queue(0);
    cl_mem buffer = case_buffer(SIZE);
    void *view =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, SIZE, 1, &gate, NULL, NULL);
    CHECK(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
    fill(queue, buffer);
    CHECK(clFinish(queue));
    return unused;
}

static void block_threads(void)
{
    pthread_create(&blocked[blocked_count++], NULL, wait_for_gate, NULL);
    pthread_create(&blocked[blocked_count++], NULL, read_behind_gate, NULL);
    pthread_create(&blocked[blocked_count++], NULL, map_behind_gate, NULL);
    usleep(100 * 1000);
}

static void flood(void)
{
    static const struct {
        char bytes[1000];
    } value;
    const char *source =
        "typedef struct { char bytes[1000]; } large; kernel void take(large value) {}";
    cl_kernel kernel = case_kernel(case_program(source, ""), "take");
    for (size_t size = 0; size < FLOOD_SIZE; size += sizeof value)
        CHECK(clSetKernelArg(kernel, 0, sizeof value, &value));
}

/* Three faults that the rules would rather judge at a later call. */
static void linger(void)
{
    static volatile int result[1024] __attribute__((aligned(4096)));
    const char *source = "kernel void hop(global int *a) { a[a[0] + 16] = 1; }";
    cl_kernel kernel = case_kernel(case_program(source, ""), "hop");
    cl_mem small = case_buffer(SIZE), large = case_buffer(sizeof result);
    cl_event launched;
    CHECK(clSetKernelArg(kernel, 0, sizeof small, &small));
    CHECK(clEnqueueNDRangeKernel(first, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &launched));
    CHECK(clEnqueueMarkerWithWaitList(second, 1, &launched, NULL));
    CHECK(clFinish(second));
    CHECK(clEnqueueReadBuffer(case_queue(0), large, CL_FALSE, 0, sizeof result, (int *)result, 1,
                              &gate, NULL));
    (void)result[0];
}

static void serve(void)
{
    while (getchar() != EOF)
        continue;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {{"early", race_early}, {"late", race_late}, {"block", block_threads},
                 {"flood", flood},      {"linger", linger},  {"serve", serve}};
    case_start(2, (char *[]){argv[0], (char[]){"racy"}});
    first = case_queue(0);
    second = case_queue(0);
    gate = clCreateUserEvent(context, NULL);
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < sizeof steps / sizeof *steps; j++)
            if (strcmp(argv[i], steps[j].name) == 0)
                steps[j].take();
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    while (blocked_count)
        pthread_join(blocked[--blocked_count], NULL);
    return case_end();
}
