/* escorted racy|fixed SCENARIO: small arrays among other data, whose middle only an escort reaches. */
#include "scenarios.h"

#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { COUNT = 64, INSIDE = 21 };

struct neighbours {
    int before, values[COUNT], after;
};

static struct neighbours in_static;
static _Thread_local struct neighbours in_thread;

static void start_read(struct neighbours *to)
{
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof to->values, to->values, 0, NULL, NULL));
}

/* Prints its line if it is forbidden. */
#define USE(statement)                \
    do {                              \
        if (racy)                     \
            printf("%d\n", __LINE__); \
        else                          \
            CHECK(clFinish(queue));   \
        statement;                    \
        CHECK(clFinish(queue));       \
    } while (0)

static __attribute__((noinline)) void use_neighbours(volatile struct neighbours *data)
{
    data->after = data->before + 1;
}

static void middles(void)
{
    struct neighbours on_stack = {0}, *on_heap = calloc(1, sizeof *on_heap);
    volatile size_t index = INSIDE, size = 3 * sizeof(int);
    volatile int sum = 0;
    start_read(&on_stack);
    use_neighbours(&on_stack);
    USE(sum += on_stack.values[index]);
    start_read(on_heap);
    usleep(1);
    USE(sum += on_heap->values[index]);
    start_read(&in_static);
    start_read(on_heap);
    USE(*(volatile int *)&in_static.values[INSIDE] = 1000);
    start_read(&in_thread);
    USE(sum += *(volatile int *)&in_thread.values[INSIDE]);
    start_read(on_heap);
    USE(memcpy(on_stack.values, &on_heap->values[INSIDE], size));
    start_read(on_heap);
    USE(sum += (int)strlen((char *)on_heap->values));
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof on_heap->values, on_heap->values, 0, NULL, NULL));
    sum += on_heap->values[index];
    USE(((volatile int *)on_heap->values)[index]++);
    volatile int *view = blocking_map(queue, buffer, CL_MAP_READ, 4, sizeof on_heap->values);
    sum += view[index];
    unmap(queue, buffer, (void *)view);
    USE(sum += racy ? view[index] : 0);
    CHECK(clReleaseMemObject(buffer));
    free(on_heap);
    CHECK(sum != 0 && !racy);
}

static void work(int rounds)
{
    for (volatile int round = 0; round < rounds; round++)
        continue;
}

static void long_work(void)
{
    start_read(&in_static);
    work(10000);
    CHECK(clFinish(queue));
}

/* From a library of its own, and bound at its first call. */
int element_of(const int *values, int index);

static void in_a_library(void)
{
    start_read(&in_static);
    USE(element_of(in_static.values, INSIDE));
}

static int compare_with_result(const void *first, const void *second)
{
    return (racy ? in_static.values[INSIDE] : 0) + *(const int *)first - *(const int *)second;
}

static void in_a_comparison(void)
{
    int order[] = {2, 1};
    start_read(&in_static);
    qsort(order, 2, sizeof *order, compare_with_result);
    CHECK(clFinish(queue));
}

static sem_t is_told, has_answered;

static void *answer(void *unused)
{
    while (sem_post(&has_answered) == 0)
        CHECK(sem_wait(&is_told));
    return unused;
}

static void beside_a_thread(void)
{
    CHECK(sem_init(&is_told, 0, 0) || sem_init(&has_answered, 0, 0));
    start_thread(answer, NULL);
    CHECK(sem_wait(&has_answered));
    start_read(&in_static);
    CHECK(sem_post(&is_told) || sem_wait(&has_answered));
    CHECK(clFinish(queue));
}

static sigjmp_buf recovery;
static volatile sig_atomic_t signals;

static void jump_back(int number)
{
    siglongjmp(recovery, number);
}

static void count_signal(int number)
{
    (void)number;
    signals++;
}

static void leave_by_a_signal(void)
{
    signal(SIGALRM, jump_back);
    if (!sigsetjmp(recovery, true)) {
        CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300}, NULL));
        for (;;)
            work(1);
    }
}

static void wait_for_any_signal(void)
{
    sigset_t all, before;
    sigfillset(&all);
    CHECK(sigprocmask(SIG_BLOCK, &all, &before));
    printf("%d\n", sigtimedwait(&all, NULL, &(struct timespec){0}));
    CHECK(sigprocmask(SIG_SETMASK, &before, NULL));
}

static void step_by_itself(void)
{
    signal(SIGTRAP, count_signal);
#ifdef __x86_64__
    __asm__ volatile("sub $128, %rsp; pushf; pushf; orl $256, (%rsp); popf; nop; nop; popf; add $128, %rsp");
#endif
    printf("%d\n", signals);
}

static void in_a_child(void)
{
    int status = 0;
    if (fork() == 0)
        _exit(in_static.values[INSIDE] * 0 + 7);
    CHECK(wait(&status) < 0);
    printf("%d\n", status);
}

static void count_in_coroutine(void)
{
    signals++;
}

static void on_a_small_stack(void)
{
    static ucontext_t outer, inner;
    static char stack[2048];
    CHECK(getcontext(&inner));
    inner.uc_stack = (stack_t){.ss_sp = stack + 1024, .ss_size = 1024};
    inner.uc_link = &outer;
    makecontext(&inner, count_in_coroutine, 0);
    CHECK(swapcontext(&outer, &inner));
    printf("%d %d\n", signals, memcmp(stack, stack + 1, 512));
}

static void upsets(void)
{
    void (*const ways[])(void) = {wait_for_any_signal, step_by_itself, in_a_child, on_a_small_stack, leave_by_a_signal};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        start_read(&in_static);
        ways[i]();
        CHECK(clFinish(queue));
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {NAMED(middles),
                                                NAMED(long_work),
                                                NAMED(beside_a_thread),
                                                NAMED(in_a_library),
                                                NAMED(in_a_comparison),
                                                NAMED(upsets),
                                                {0}};
    return run_scenario(argc, argv, scenarios);
}
