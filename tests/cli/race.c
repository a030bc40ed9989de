/* Races that need no kernel, so that a run is quick. Each argument is a step to take. */
#include "case.h"

#include <signal.h>

static cl_command_queue first, second;
static volatile sig_atomic_t interruptions;

static inline __attribute__((always_inline)) void fill(cl_command_queue queue, cl_mem buffer)
{
    CHECK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 64, 0, NULL, NULL)); /* INLINED */
}

static __attribute__((noinline)) void race_in_helper(void)
{
    cl_mem buffer = case_buffer(64);
    fill(first, buffer); /* FIRST */
    if (!racy)
        CHECK(clFinish(first));
    fill(second, buffer); /* SECOND */
}

static __attribute__((noinline)) void race_elsewhere(void)
{
    cl_mem buffer = case_buffer(64);
    fill(second, buffer);
    fill(first, buffer);
}

static void leave_a_read_behind(void)
{
    static char result[64];
    CHECK(clEnqueueReadBuffer(case_queue(0), case_buffer(64), CL_FALSE, 0, 64, result, 0, NULL,
                              NULL));
}

static void *set_argument(void *kernel)
{
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_int), &(cl_int){1}));
    return NULL;
}

static void share_a_kernel(void)
{
    cl_kernel kernel = case_kernel(case_program("kernel void shared(int value) {}", ""), "shared");
    pthread_t thread;
    pthread_create(&thread, NULL, set_argument, kernel);
    set_argument(kernel);
    pthread_join(thread, NULL);
}

static void count_interruption(int number)
{
    (void)number;
    interruptions++;
}

/* It lingers after the first, so that a second one would be counted. */
static void count_interruptions(void)
{
    sigaction(SIGINT, &(struct sigaction){.sa_handler = count_interruption}, NULL);
    puts("ready");
    fflush(stdout);
    while (!interruptions)
        usleep(1000);
    usleep(200 * 1000);
    printf("interrupted %d\n", (int)interruptions);
}

static void wait_for_ever(void)
{
    cl_event never = clCreateUserEvent(context, NULL);
    puts("ready");
    fflush(stdout);
    clWaitForEvents(1, &never);
}

static void open_a_gate(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    CHECK(clEnqueueMarkerWithWaitList(first, 1, &gate, NULL));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {{"elsewhere", race_elsewhere}, {"warn", leave_a_read_behind},
                 {"share", share_a_kernel},     {"count", count_interruptions},
                 {"hang", wait_for_ever},       {"abort", abort},
                 {"gate", open_a_gate}};
    case_start(argc > 2 ? 2 : argc, argv);
    first = case_queue(0);
    second = case_queue(0);
    race_in_helper(); /* CALLER */
    for (int i = 2; i < argc; i++)
        for (size_t j = 0; j < sizeof steps / sizeof *steps; j++)
            if (strcmp(argv[i], steps[j].name) == 0)
                steps[j].take();
    CHECK(clFinish(first));
    CHECK(clFinish(second));
    return 0;
}
