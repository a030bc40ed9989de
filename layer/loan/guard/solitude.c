#include "loan/guard/solitude.h"

#include "base/descriptors.h"
#include "base/spin.h"
#include "record/stopwatch.h"
#include "sync/threads.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRACER_CHECK_NS = 100000000, LINKS_OF_A_FOLDER = 2, MOST_RECOUNTS = 12 };

static bool has_mpi;

void solitude_start(void)
{
    /* An interpreter loads the library later, but its launcher has named the rank. */
    has_mpi = dlsym(RTLD_DEFAULT, "MPI_Init") || getenv("PMIX_RANK") || getenv("PMI_RANK");
    dlerror();
}

static bool read_tracer(void *has_tracer)
{
    char text[512];
    int file = (int)syscall(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    long size = syscall(SYS_read, file, text, sizeof text - 1);
    descriptors_close(file);
    text[size > 0 ? size : 0] = '\0';
    *(bool *)has_tracer = !strstr(text, "TracerPid:\t0\n");
    return true;
}

bool solitude_has_debugger(void)
{
    static uint64_t checked_ns;
    static bool has_tracer;
    uint64_t now = stopwatch_now_roughly();
    if (!checked_ns || now - checked_ns > TRACER_CHECK_NS) {
        checked_ns = now | 1;
        descriptors_lend(read_tracer, &has_tracer);
    }
    return has_tracer;
}

struct census {
    size_t programs, drivers;
};

static void count_thread(const struct host_thread *thread, void *context)
{
    struct census *census = context;
    ++*(thread->is_drivers ? &census->drivers : &census->programs);
}

/* The kernel also counts the threads that no hook saw, such as those of aio_read and io_uring, and
 * for a moment one that has just been joined. */
bool solitude_has_other_threads(void)
{
    for (unsigned round = 0; round < MOST_RECOUNTS; round++) {
        struct stat tasks;
        if (syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) != 0)
            return true;
        struct census census = {0};
        threads_visit(count_thread, &census);
        if (census.programs != 1)
            return true;
        if (tasks.st_nlink == LINKS_OF_A_FOLDER + 1 + census.drivers + threads_unbegun_drivers)
            return false;
        spin_pause(round);
    }
    return true;
}

bool solitude_has_other_processes(void)
{
    siginfo_t child;
    return has_mpi ||
           syscall(SYS_waitid, P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL, NULL) == 0 ||
           errno != ECHILD;
}
