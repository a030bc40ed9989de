/* A program that runs until its input ends. Each argument is a step to take. */
#include "case.h"

enum { SIZE = 64, FLOOD_SIZE = 160 << 20 };

static cl_command_queue first, second;
static cl_event gate;
static pthread_t blocked[2];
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

static void block_threads(void)
{
    pthread_create(&blocked[blocked_count++], NULL, wait_for_gate, NULL);
    pthread_create(&blocked[blocked_count++], NULL, read_behind_gate, NULL);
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
    } steps[] = {{"early", race_early},
                 {"late", race_late},
                 {"block", block_threads},
                 {"flood", flood},
                 {"serve", serve}};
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
    return 0;
}
