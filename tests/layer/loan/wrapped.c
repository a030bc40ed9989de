/* wrapped racy|fixed SCENARIO: a kernel has written the first half of a CL_MEM_USE_HOST_PTR array.
 * A correct program may refill that half, and use the other, in any way. Each prints how it went. */
#include "scenarios.h"

#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>

static _Alignas(4096) char array[LARGE];
static char *const result = array + MIDDLE / 2, *const untouched = array + MIDDLE + MIDDLE / 2;
static int zeros, sink;
static sem_t go, done;
static volatile sig_atomic_t is_hosts_turn;

static cl_mem wrap_and_write(size_t size, size_t written)
{
    static cl_kernel bump;
    if (!bump)
        bump = case_kernel(case_program("kernel void bump(global char *a) { a[get_global_id(0)]++; }", ""), "bump");
    cl_mem wrapper = buffer_with(CL_MEM_USE_HOST_PTR, size, array);
    set_buffer(bump, 0, wrapper);
    CHECK(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &written, NULL, 0, NULL, NULL));
    CHECK(clFinish(queue));
    return wrapper;
}

static void around(void (*use)(void))
{
    cl_mem wrapper = wrap_and_write(LARGE, MIDDLE);
    is_hosts_turn = true;
    use();
    is_hosts_turn = false;
    CHECK(clEnqueueWriteBuffer(queue, wrapper, CL_TRUE, 0, LARGE, array, 0, NULL, NULL));
    CHECK(clReleaseMemObject(wrapper));
}

static long without_library(long number, int file, void *bytes)
{
#ifdef __x86_64__
    __asm__ volatile("syscall" : "+a"(number) : "D"((long)file), "S"(bytes), "d"(8L) : "rcx", "r11", "memory");
    return number;
#else
    return syscall(number, file, bytes, 8L);
#endif
}

static void refill(void)
{
    printf("%ld\n", without_library(SYS_read, zeros, result));
}

static void pass_on(void)
{
    printf("%ld\n", without_library(SYS_write, sink, untouched));
}

static void refill_by_library(void)
{
    static int way;
    struct aiocb request = {.aio_fildes = zeros, .aio_buf = result, .aio_nbytes = 8};
    switch (way++) {
    case 0:
        printf("%zd\n", getrandom(result, 8, 0));
        break;
    case 1:
        printf("%d\n", getcwd(result, 4096) != NULL);
        break;
    case 2:
        printf("%d\n", fstat(zeros, (struct stat *)result));
        break;
    case 3:
        printf("%d\n", ioctl(sink, FIONREAD, result));
        break;
    case 4:
        printf("%d\n", access(untouched, F_OK) ? errno : 0);
        break;
    default:
        CHECK(aio_read(&request));
        CHECK(aio_suspend(&(const struct aiocb *){&request}, 1, NULL));
        printf("%zd\n", aio_return(&request));
    }
}

static void system_calls(void)
{
    around(refill);
    around(pass_on);
    cl_mem wrapper = buffer_with(CL_MEM_USE_HOST_PTR, LARGE, array);
    unmap(queue, wrapper, blocking_map(queue, wrapper, CL_MAP_READ, 0, LARGE));
    CHECK(clFinish(queue));
    refill();
    CHECK(clReleaseMemObject(wrapper));
    for (int way = 0; way < 6; way++)
        around(refill_by_library);
}

static void load_after_harmless_calls(void)
{
    printf("%d\n", usleep(1));
    fflush(stdout);
    free(malloc(4 * LARGE));
    printf("%d\n", *(volatile char *)(racy ? result : untouched));
}

static void late_load(void)
{
    around(load_after_harmless_calls);
}

/* What the first object's kernel wrote is the program's again. */
static void wrapped_again(void)
{
    CHECK(clReleaseMemObject(wrap_and_write(LARGE, LARGE)));
    late_load();
}

static void use_in_handler(int number)
{
    (void)number;
    if (!is_hosts_turn)
        return;
    *(volatile char *)result = *(volatile char *)untouched;
    CHECK(without_library(SYS_read, zeros, result) != 8);
}

static void set_handler(int number, bool blocks_all)
{
    struct sigaction action = {.sa_handler = use_in_handler, .sa_flags = SA_RESTART};
    if (blocks_all)
        sigfillset(&action.sa_mask);
    CHECK(sigaction(number, &action, NULL));
}

static void set_handler_and_raise(void)
{
    set_handler(SIGUSR1, true);
    raise(SIGUSR1);
}

static void raise_fault(void)
{
    raise(SIGSEGV);
}

static void sleep_for_the_timer(void)
{
    while (usleep(1000000) == 0)
        continue;
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
}

static void with_timer(bool blocks_all)
{
    set_handler(SIGALRM, blocks_all);
    struct timeval period = {.tv_usec = 20000};
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL));
    around(sleep_for_the_timer);
}

static void handlers(void)
{
    set_handler(SIGSEGV, false);
    around(raise_fault);
    around(set_handler_and_raise);
    signal(SIGUSR1, SIG_DFL);
    with_timer(false);
    with_timer(true);
}

static void block_and_refill(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGSYS);
    CHECK(sigprocmask(SIG_BLOCK, &set, NULL));
    refill();
}

static void blocked_signal(void)
{
    around(block_and_refill);
    around(refill);
}

static void *refill_when_told(void *unused)
{
    CHECK(sem_wait(&go));
    refill();
    CHECK(sem_post(&done));
    return unused;
}

static void tell_thread(void)
{
    CHECK(sem_post(&go));
    CHECK(sem_wait(&done));
}

static void start_and_tell_thread(void)
{
    pthread_t thread = start_thread(refill_when_told, NULL);
    tell_thread();
    CHECK(pthread_join(thread, NULL));
}

static void say_goodbye(void *unused)
{
    (void)unused;
    puts("cancelled");
}

static void *sleep_for_good(void *unused)
{
    pthread_cleanup_push(say_goodbye, NULL);
    CHECK(sem_post(&done));
    sleep(1000);
    pthread_cleanup_pop(false);
    return unused;
}

/* That unwinds the stack from inside a system call. */
static void cancel_thread(void)
{
    pthread_t thread = start_thread(sleep_for_good, NULL);
    CHECK(sem_wait(&done) || usleep(1000));
    CHECK(pthread_cancel(thread) || pthread_join(thread, NULL));
}

static void other_threads(void)
{
    around(cancel_thread);
    around(start_and_tell_thread);
    pthread_t thread = start_thread(refill_when_told, NULL);
    around(tell_thread);
    CHECK(pthread_join(thread, NULL));
}

static void CL_CALLBACK refill_in_callback(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status;
    refill_when_told(unused);
}

static void call_back(void)
{
    cl_event event = marker(queue, NULL);
    CHECK(sem_post(&go));
    CHECK(clSetEventCallback(event, CL_COMPLETE, refill_in_callback, NULL));
    CHECK(clFlush(queue));
    CHECK(sem_wait(&done));
}

static void callback(void)
{
    around(call_back);
}

static void let_child_refill(void)
{
    if (fork() == 0) {
        struct iovec theirs = {result, 8}, own = {untouched, 8};
        _exit(process_vm_writev(getppid(), &own, 1, &theirs, 1, 0) < 0 ? errno : 0);
    }
    int status;
    CHECK(wait(&status) < 0);
    printf("%d\n", status);
}

static void become_another_program(void)
{
    fflush(stdout);
    execlp("echo", "echo", "replaced", NULL);
}

static void other_process(void)
{
    around(let_child_refill);
    around(become_another_program);
}

/* Watchpoints cover these, and the stores leave each byte as it was. */
static void same_values(void)
{
    for (int way = 0; way < 4; way++) {
        memset(array, 0, 32);
        cl_mem wrapper = wrap_and_write(32, 32);
        volatile size_t size = 32;
        if (racy)
            printf("%d\n", *(volatile char *)array);
        else if (way == 0)
            *(volatile char *)array = 1;
        else if (way == 1)
            memset(array, 1, size);
        else if (way == 2)
            memcpy(array, "\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1", size / 2);
        else
            *(volatile float *)&array[24] = 0x1.020202p-125F;
        CHECK(clReleaseMemObject(wrapper));
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        NAMED(system_calls), NAMED(late_load),     NAMED(handlers),    NAMED(blocked_signal), NAMED(other_threads),
        NAMED(callback),     NAMED(other_process), NAMED(same_values), NAMED(wrapped_again),  {0}};
    zeros = open("/dev/zero", O_RDONLY);
    sink = fileno(tmpfile());
    CHECK(sem_init(&go, 0, 0) || sem_init(&done, 0, 0));
    return run_scenario(argc, argv, scenarios);
}
