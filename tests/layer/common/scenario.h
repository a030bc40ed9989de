/* A program of many scenarios, each on a kernel object that bears its name. It prints the names that
 * must be reported, and all others must stay silent. Each scenario has call sites of its own, since
 * a pair of sites is reported once. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include "steps.h"

#include <time.h>

struct scenario {
    const char *name;
    void (*run)(void);
};

static cl_kernel kernel;
static cl_command_queue queue;
static atomic_int progress;
static const char *scenario_name;

/* The first argument of the scenario's kernel. */
#define SET_TO(value) CHECK(clSetKernelArg(kernel, 0, sizeof(cl_int), &(cl_int){value}))
#define SET() SET_TO(1)
#define LAUNCH() CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL))

/* These two take turns in a way that orders nothing. */
static inline void reach(int step)
{
    atomic_store_explicit(&progress, step, memory_order_relaxed);
}

static inline void await(int step)
{
    while (atomic_load_explicit(&progress, memory_order_relaxed) < step)
        usleep(100);
    usleep(100);
}

static inline struct timespec *in_seconds(struct timespec *time, clockid_t clock, int seconds)
{
    clock_gettime(clock, time);
    time->tv_sec += seconds;
    return time;
}

#define LATER(clock) in_seconds(&(struct timespec){0}, clock, 600)

static inline void expect_if(bool is_due, const char *finding)
{
    if (is_due)
        printf("%s %s\n", finding, scenario_name);
}

#define UNORDERED "warning kernel-arg-race"

static inline void run_both(void *(*first)(void *), void *(*second)(void *))
{
    pthread_t threads[2] = {start_thread(first, NULL), start_thread(second, NULL)};
    for (size_t i = 0; i < 2; i++)
        CHECK(pthread_join(threads[i], NULL));
}

/* One thread runs `first`, and later another runs `second`. In them `i` indexes the objects that
 * should order the two: the same one when fixed, and two different ones when racy. */
#define HAND_OVER(name, first, second)         \
    static void *name##_first(void *unused)    \
    {                                          \
        const int i = 0;                       \
        first;                                 \
        reach(1);                              \
        return unused;                         \
    }                                          \
    static void *name##_second(void *unused)   \
    {                                          \
        const int i = racy;                    \
        await(1);                              \
        second;                                \
        return unused;                         \
    }                                          \
    static void name(void)                     \
    {                                          \
        run_both(name##_first, name##_second); \
        expect_if(racy, UNORDERED);            \
    }

#define SCENARIO(function)  \
    {                       \
#function, function \
    }

static inline int run_scenarios(const struct scenario *scenarios, size_t count)
{
    static char source[16384];
    for (size_t i = 0, at = 0; i < count; i++)
        at += (size_t)snprintf(source + at, sizeof source - at, "kernel void k_%s(int x, int y) {}\n", scenarios[i].name);
    cl_program program = case_program(source, "");
    queue = case_queue(IN_ORDER);
    for (size_t i = 0; i < count; i++) {
        char name[128];
        snprintf(name, sizeof name, "k_%s", scenarios[i].name);
        scenario_name = scenarios[i].name;
        kernel = case_kernel(program, name);
        CHECK(clSetKernelArg(kernel, 1, sizeof one, &one));
        reach(0);
        scenarios[i].run();
        CHECK(clFinish(queue));
        CHECK(clReleaseKernel(kernel));
    }
    return 0;
}

#define RUN_SCENARIOS(list) run_scenarios(list, sizeof(list) / sizeof *(list))

#endif
