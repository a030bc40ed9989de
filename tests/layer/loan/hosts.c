/* hosts racy|fixed SCENARIO: programs that handle signals and memory in ways that a guard could
 * upset. Each prints what it sees while a large read is pending. */
#include "scenarios.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { REPEATS = 3000 };

static char result[LARGE];
static sigjmp_buf recovery;

static void start_read(void *to)
{
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, LARGE, to, 0, NULL, NULL));
}

static void *use_result(void *unused)
{
    printf("%d\n", *(volatile char *)&result[MIDDLE]);
    return unused;
}

static void use_and_finish(void)
{
    if (racy)
        use_result(NULL);
    CHECK(clFinish(queue));
    if (!racy)
        use_result(NULL);
}

static void recover(int number, siginfo_t *info, void *machine)
{
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("signal %d at %d, %d blocked\n", number, machine && info->si_code == SEGV_MAPERR && !info->si_addr,
           sigismember(&mask, SIGUSR1));
    siglongjmp(recovery, 1);
}

static void print_action(int number)
{
    struct sigaction action;
    CHECK(sigaction(number, NULL, &action));
    printf("%d %d %d\n", action.sa_sigaction == recover, action.sa_handler == SIG_DFL, (action.sa_flags & SA_ONSTACK) != 0);
}

static void crash(void)
{
    static volatile char *volatile nowhere;
    fflush(stdout);
    *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference): that is the point */
}

static void own_handlers(void)
{
    struct sigaction action = {.sa_sigaction = recover, .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)};
    sigaddset(&action.sa_mask, SIGUSR1);
    CHECK(sigaction(SIGSEGV, &action, NULL));
    start_read(result);
    print_action(SIGSEGV);
    print_action(SIGTRAP);
    CHECK(sigaction(SIGTRAP, &action, NULL));
    if (!sigsetjmp(recovery, true))
        crash();
    if (!sigsetjmp(recovery, true))
        raise(SIGTRAP);
    print_action(SIGSEGV);
    signal(SIGTRAP, SIG_IGN);
    raise(SIGTRAP);
    use_and_finish();
}

static void fatal_fault(void)
{
    start_read(result);
    crash();
}

static void fatal_trap(void)
{
    signal(SIGTRAP, SIG_DFL); /* PoCL has set a handler */
    start_read(result);
    raise(SIGTRAP);
}

/* A fault in such a thread would end the process. */
static void *use_with_signals_blocked(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_SETMASK, &all, NULL));
    use_and_finish();
    return unused;
}

static void blocked_signals(void)
{
    start_read(result);
    CHECK(pthread_join(start_thread(use_with_signals_blocked, NULL), NULL));
}

static void hidden_handler(void)
{
    start_read(result);
    CHECK(clFinish(queue));
    const unsigned long default_action[4] = {0};
    CHECK((int)syscall(SYS_rt_sigaction, SIGSEGV, default_action, NULL, sizeof(long)));
    start_read(result);
    use_and_finish();
}

static void child_resets_handlers(void)
{
    struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGSEGV, &action, NULL));
    start_read(result);
    if (vfork() == 0) { /* NOLINT(clang-analyzer-security.insecureAPI.vfork): as Python's subprocess does */
        signal(SIGSEGV, SIG_DFL); /* NOLINT(clang-analyzer-unix.Vfork) */
        _exit(0);
    }
    wait(NULL);
    print_action(SIGSEGV);
    use_and_finish();
}

static __attribute__((noinline)) void read_into_frame(void)
{
    char local[LARGE];
    start_read(local);
    if (!racy)
        CHECK(clFinish(queue));
}

static __attribute__((noinline)) void use_deep_frame(void)
{
    char local[2 * LARGE];
    for (size_t i = sizeof local; i > 0; i -= 512)
        *(volatile char *)&local[i - 1] = 1;
}

static void returned_frame(void)
{
    read_into_frame();
    use_deep_frame();
    CHECK(clFinish(queue));
}

static void closed_descriptors(void)
{
    start_read(result);
    int first = open("/dev/null", O_RDONLY), second = open("/dev/null", O_RDONLY);
    printf("%d\n", second - first);
    use_and_finish();
    printf("%d %d\n", close(first), close(second));
}

static void constant_source(void)
{
    char *source = mmap(NULL, LARGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, LARGE, source, 0, NULL, NULL));
    CHECK(clFinish(queue));
    ssize_t size = read(open("/dev/zero", O_RDONLY), source + MIDDLE, 1);
    printf("%zd %d\n", size, errno == EFAULT);
}

/* A leak checker reads all of the heap at the exit. */
static void left_with_the_device(void)
{
    static cl_mem wrapper;
    static char *array;
    array = calloc(1, LARGE);
    wrapper = buffer_with(CL_MEM_USE_HOST_PTR, LARGE, array);
    fill_part(queue, wrapper, 0, LARGE, NULL);
    start_read(result);
    use_and_finish();
}

/* The command cannot end before the host has gone on. */
static atomic_bool has_begun, has_gone_on;

static void CL_CALLBACK await_host(void *unused)
{
    (void)unused;
    by_luck_reached(&has_begun);
    by_luck_after(&has_gone_on);
}

static void behind_a_waiting_command(void)
{
    CHECK(clEnqueueNativeKernel(queue, await_host, &(int){0}, sizeof(int), 0, NULL, NULL, 0, NULL, NULL));
    CHECK(clFlush(queue));
    by_luck_after(&has_begun);
    start_read(result);
    by_luck_reached(&has_gone_on);
    use_and_finish();
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void CL_CALLBACK take_mutex(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

/* A driver may start no later command until the callback has returned. */
static void behind_a_waiting_callback(void)
{
    cl_event gate = user_event(), done = fill_part(queue, buffer, 0, LARGE, gate);
    CHECK(clSetEventCallback(done, CL_COMPLETE, take_mutex, NULL));
    pthread_mutex_lock(&mutex);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    start_read(result);
    pthread_mutex_unlock(&mutex);
    use_and_finish();
}

static _Alignas(4096) char array[LARGE];

static void *use_stack_array(void *wraps)
{
    _Alignas(128) volatile char local[LARGE]; /* its start is deeper than the thread's destructors go */
    local[0] = 1;
    if (wraps) {
        cl_mem wrapper = buffer_with(CL_MEM_USE_HOST_PTR, 128, (char *)local);
        unmap(queue, wrapper, blocking_map(queue, wrapper, CL_MAP_READ, 0, 128));
        CHECK(clFinish(queue));
    }
    return NULL;
}

/* The first thread leaks its object, and the second gets the same stack. */
static void inherited_stack(void)
{
    CHECK(pthread_join(start_thread(use_stack_array, &queue), NULL));
    CHECK(pthread_join(start_thread(use_stack_array, NULL), NULL));
}

static void read_part(size_t offset, size_t size)
{
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, size, array + offset, 0, NULL, NULL));
    CHECK(clFinish(queue));
}

static void covered_ranges(void)
{
    read_part(0, MIDDLE);
    read_part(8, 32);
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, MIDDLE, array + 100, 0, NULL, NULL));
    CHECK(clFinish(queue));
}

/* The kernel cannot end before the host has gone on, and nothing tells clrace so. */
static void behind_a_polling_kernel(void)
{
    static _Alignas(4096) volatile cl_int flag[1024];
    cl_kernel poll = case_kernel(case_program("kernel void poll(volatile global int *flag) { while (!*flag); }", ""), "poll");
    set_buffer(poll, 0, buffer_with(CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, sizeof flag, (void *)flag));
    for (int round = 0; round < 3; round++) {
        flag[0] = 0;
        launch(queue, poll, 1, NULL);
        start_read(result);
        flag[0] = 1;
        CHECK(clFinish(queue));
    }
}

static void repeats(void)
{
    for (int round = 0; round < REPEATS; round++) {
        start_read(result);
        CHECK(clFinish(queue));
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {NAMED(own_handlers),
                                                NAMED(fatal_fault),
                                                NAMED(fatal_trap),
                                                NAMED(blocked_signals),
                                                NAMED(hidden_handler),
                                                NAMED(child_resets_handlers),
                                                NAMED(returned_frame),
                                                NAMED(closed_descriptors),
                                                NAMED(constant_source),
                                                NAMED(left_with_the_device),
                                                NAMED(behind_a_waiting_command),

                                                NAMED(covered_ranges),
                                                NAMED(behind_a_polling_kernel),
                                                NAMED(behind_a_waiting_callback),
                                                NAMED(inherited_stack),
                                                NAMED(repeats),
                                                {0}};
    return run_scenario(argc, argv, scenarios);
}
