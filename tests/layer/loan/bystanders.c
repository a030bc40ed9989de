/* bystanders racy|fixed SCENARIO: correct programs that do ordinary things while a transfer is pending, or
 * while a wrapped array holds a result. Each prints the same with and without guards. */
#include "scenarios.h"

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

enum { PAGE = 4096, COUNT = 64, SMALL_SIGNAL_STACK = 8192 };

static struct {
    _Alignas(64) char name[12];
    int values[COUNT];
} labelled = {.name = "abs"};

static _Alignas(PAGE) char array[LARGE];

static void start_read(void)
{
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof labelled.values, labelled.values, 0, NULL, NULL));
}

static void while_pending(void (*use)(void))
{
    start_read();
    use();
    CHECK(clFinish(queue));
}

static void beside_a_result(void (*use)(void))
{
    cl_kernel bump = case_kernel(case_program("kernel void bump(global char *a) { a[get_global_id(0)]++; }", ""), "bump");
    cl_mem wrapper = buffer_with(CL_MEM_USE_HOST_PTR, LARGE, array);
    set_buffer(bump, 0, wrapper);
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &(size_t){MIDDLE}, NULL, 0, NULL, NULL));
    CHECK(clFinish(queue));
    use();
    CHECK(clReleaseMemObject(wrapper));
}

static void start_timer(void (*handler)(int), int flags)
{
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL));
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 700}, NULL));
}

static jmp_buf recovery;

static void jump_back(int number)
{
    longjmp(recovery, number);
}

/* Under steps, the signal would all but surely come during a trap. */
static void work_until_the_timer(void)
{
    if (!setjmp(recovery)) {
        start_timer(jump_back, SA_NODEFER);
        for (volatile unsigned round = 0;; round++)
            continue;
    }
    sigset_t blocked;
    CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked));
    printf("%d\n", sigismember(&blocked, SIGTRAP));
}

static void timeouts(void)
{
    for (int round = 0; round < 10; round++)
        while_pending(work_until_the_timer);
}

static void print_mask(int number)
{
    sigset_t blocked;
    CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked));
    printf("%d: %d %d %d %d\n", number, sigismember(&blocked, number), sigismember(&blocked, SIGUSR1),
           sigismember(&blocked, SIGUSR2), sigismember(&blocked, SIGALRM));
}

static void raise_shared_signals(void)
{
    static const int numbers[] = {SIGSEGV, SIGTRAP, SIGSYS};
    sigset_t blocked;
    CHECK(sigemptyset(&blocked) || sigaddset(&blocked, SIGUSR2) || sigprocmask(SIG_BLOCK, &blocked, NULL));
    for (int i = 0; i < 6; i++) {
        struct sigaction action = {.sa_handler = print_mask, .sa_flags = i % 2 ? SA_NODEFER : 0};
        CHECK(sigaddset(&action.sa_mask, SIGUSR1) || sigaction(numbers[i / 2], &action, NULL));
        CHECK(raise(numbers[i / 2]));
    }
}

static void masks_of_handlers(void)
{
    beside_a_result(raise_shared_signals);
}

/* Gives the top. Running over its end faults. */
static char *fenced_stack(size_t size)
{
    enum { FENCE = 16 * PAGE };
    char *start = mmap(NULL, FENCE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start == MAP_FAILED || mprotect(start, FENCE, PROT_NONE));
    return start + FENCE + size;
}

static void crash(int number)
{
    _exit(number);
}

static void refill(void)
{
    ((volatile char *)array)[MIDDLE / 2] = 1;
    puts("refilled");
}

/* As Rust's runtime and many crash reporters have it. */
static void small_signal_stack(void)
{
    stack_t stack = {.ss_sp = fenced_stack(SMALL_SIGNAL_STACK) - SMALL_SIGNAL_STACK, .ss_size = SMALL_SIGNAL_STACK};
    struct sigaction action = {.sa_handler = crash, .sa_flags = SA_ONSTACK};
    if (sigaltstack(&stack, NULL) != 0)
        return;
    CHECK(sigaction(SIGSEGV, &action, NULL) || sigaction(SIGTRAP, &action, NULL));
    beside_a_result(refill);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, LARGE, array, 0, NULL, NULL));
    if (racy)
        printf("%d\n", 0 * *(volatile char *)array);
    CHECK(clFinish(queue));
}

static char *fibre_top;

static void visit_a_fibre(void)
{
#ifdef __x86_64__
    __asm__ volatile("mov %%rsp, %%rdx; mov %0, %%rsp; push %%rdx; pop %%rsp" : : "r"(fibre_top) : "rdx", "memory");
#endif
    puts("back");
}

static void fibres(void)
{
    /* A driver with LLVM has provided one. */
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL));
    fibre_top = fenced_stack(PAGE) - PAGE + 256;
    while_pending(visit_a_fibre);
}

static void forbid_debugging(void)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL));
    printf("%d\n", prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

static void own_sandbox(void)
{
    while_pending(forbid_debugging);
    start_read();
    CHECK(clFinish(queue));
}

static void inherited_sandbox(void)
{
    forbid_debugging();
    CHECK(fflush(stdout) || execl("/proc/self/exe", "bystanders", "fixed", "wide_loads", NULL));
}

static void use_the_name(void)
{
    size_t (*volatile measure)(const char *, const int *) = (size_t(*)(const char *, const int *))(void (*)(void))strlen;
    /* The second argument stands for a register that an earlier call has left as it was. */
    size_t length = measure(labelled.name, labelled.values);
    printf("%zu %d\n", length, dlsym(RTLD_DEFAULT, labelled.name) != NULL);
}

/* As an optimiser loads three members. */
static void load_with_a_gap(void)
{
    typedef int four __attribute__((vector_size(16)));
    four members = *(volatile four *)&labelled;
    printf("%d\n", members[0] + members[1] + members[2]);
}

static void wide_loads(void)
{
    while_pending(use_the_name);
    while_pending(load_with_a_gap);
}

static void print_pending(void)
{
    sigset_t pending;
    CHECK(sigpending(&pending));
    printf("%d\n", sigismember(&pending, SIGTRAP));
}

static void block_all_and_use_the_name(void)
{
    sigset_t all, before;
    CHECK(sigfillset(&all) || sigprocmask(SIG_BLOCK, &all, &before));
    use_the_name();
    print_pending();
    CHECK(sigprocmask(SIG_SETMASK, &before, NULL));
}

static void block_the_old_way(void)
{
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    int before = sigblock(~0);
    print_pending();
    sigsetmask(before);
}

static void blocked_traps(void)
{
    while_pending(block_all_and_use_the_name);
    while_pending(block_the_old_way);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {NAMED(timeouts),   NAMED(masks_of_handlers), NAMED(small_signal_stack),
                                                NAMED(fibres),     NAMED(own_sandbox),       NAMED(inherited_sandbox),
                                                NAMED(wide_loads), NAMED(blocked_traps),     {0}};
    return run_scenario(argc, argv, scenarios);
}
