#include "faults.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void await_success(pid_t child)
{
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void replace_process(struct rig *rig)
{
    (void)rig;
    REQUIRE(execl("/proc/self/exe", "faults", "plain", NULL) == 0);
}

/* One child is silent, and the other calls while its parent does. */
static void forks(struct rig *rig)
{
    rig_finish(rig, 1);
    pid_t silent = fork();
    if (!silent)
        exit(0);
    pid_t calling = fork();
    rig_finish(rig, calling ? CALLS : 2 * CALLS);
    if (!calling)
        exit(0);
    await_success(silent);
    await_success(calling);
    _exit(0);
}

static void fork_and_exec(struct rig *rig)
{
    pid_t child = fork();
    if (!child)
        replace_process(rig);
    rig_finish(rig, 1);
    await_success(child);
}

static void *finish_in_thread(void *rig)
{
    rig_finish(rig, CALLS);
    return NULL;
}

static void close_everything(struct rig *rig)
{
    enum { FILES = 64 };
    closefrom(0);
    for (int file = 0; file < FILES; file++) {
        char name[16];
        snprintf(name, sizeof name, "own-%d", file);
        REQUIRE(open(name, O_RDWR | O_CREAT, 0600) == file);
    }
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, finish_in_thread, rig) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    rig_finish(rig, CALLS);
    struct stat status;
    for (int file = 0; file < FILES; file++)
        REQUIRE(fstat(file, &status) == 0 && status.st_size == 0);
    REQUIRE(dup(0) == FILES);
}

static void change_directory(struct rig *rig)
{
    REQUIRE(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
    fork_and_exec(rig);
    rig_finish(rig, CALLS - 1);
}

static void replace_trace(struct rig *rig)
{
    const char *path = getenv("CLRACE_TRACE");
    REQUIRE(path && rename(path, "moved") == 0);
    int file = open(path, O_RDWR | O_CREAT, 0600);
    rig_finish(rig, CALLS);
    REQUIRE(lseek(file, 0, SEEK_END) == 0);
}

static void keep_errno(struct rig *rig)
{
    for (int i = 0; i < CALLS; i++) {
        errno = EDOM;
        rig_finish(rig, 1);
        REQUIRE(errno == EDOM);
    }
}

static long peak_kib(void)
{
    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_maxrss;
}

/* The stand-in driver takes any arguments for it. */
static cl_kernel any_kernel(const struct rig *rig)
{
    const char *source = "kernel void k() {}";
    return clCreateKernel(clCreateProgramWithSource(rig->context, 1, &source, NULL, NULL), "k",
                          NULL);
}

static void launches(struct rig *rig)
{
    cl_kernel kernel = any_kernel(rig);
    cl_mem buffer = clCreateBuffer(rig->context, 0, 4, NULL, NULL);
    for (cl_int i = 0; i < CALLS; i++) {
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        clSetKernelArg(kernel, 1, sizeof buffer, &buffer);
        clSetKernelArg(kernel, 2, sizeof i, &i);
        clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
        rig_finish(rig, i % 100 == 0);
    }
}

/* Writes some 30 MB of trace. */
static void long_run(struct rig *rig)
{
    cl_kernel kernel = any_kernel(rig);
    long before = peak_kib();
    for (cl_long16 values = {0}; values.s0 < 200000; values.s0++)
        REQUIRE(clSetKernelArg(kernel, 0, sizeof values, &values) == CL_SUCCESS);
    REQUIRE(peak_kib() - before < 10 << 10);
}

const struct fault process_faults[] = {{"forks", forks},
                                       {"fork-and-exec", fork_and_exec},
                                       {"exec", replace_process},
                                       {"close-everything", close_everything},
                                       {"change-directory", change_directory},
                                       {"replace-trace", replace_trace},
                                       {"keep-errno", keep_errno},
                                       {"launches", launches},
                                       {"long-run", long_run},
                                       {0}};
