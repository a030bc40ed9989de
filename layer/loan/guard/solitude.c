#include "loan/guard/solitude.h"

#include "base/hash.h"
#include "base/spin.h"
#include "loan/guard/proc.h"
#include "loan/guard/sandbox.h"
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

enum { TRACER_CHECK_NS = 100000000, LINKS_OF_A_FOLDER = 2, MOST_RECOUNTS = 200, MOST_CLOCKS = 256 };

static bool has_mpi, is_emulated;

/* The line ends with the place from which the kernel sees the reading call come. */
static bool comes_from_elsewhere(const char *line, void *unused)
{
    (void)unused;
    const char *place = strrchr(line, ' ');
    Dl_info library;
    return place && !(dladdr((void *)strtoull(place, NULL, 16), &library) &&
                      strstr(library.dli_fname, "/libc"));
}

void solitude_start(void)
{
    /* An interpreter loads the library later, but its launcher has named the rank. */
    has_mpi = dlsym(RTLD_DEFAULT, "MPI_Init") || getenv("PMIX_RANK") || getenv("PMI_RANK");
    is_emulated = proc_find_line("/proc/thread-self/syscall", comes_from_elsewhere, NULL);
    dlerror();
    if (!is_emulated)
        sandbox_start();
}

static bool names_tracer(const char *line, void *unused)
{
    (void)unused;
    static const char key[] = "TracerPid:\t";
    return strncmp(line, key, strlen(key)) == 0 && line[strlen(key)] != '0';
}

bool solitude_has_supervisor(void)
{
    static uint64_t checked_ns;
    static bool has_tracer;
    if (is_emulated || sandbox_may_kill())
        return true;
    uint64_t now = stopwatch_now_roughly();
    if (!checked_ns || now - checked_ns > TRACER_CHECK_NS) {
        checked_ns = now | 1;
        has_tracer = proc_find_line("/proc/self/status", names_tracer, NULL);
    }
    return has_tracer;
}

struct census {
    size_t others, drivers;
    uint64_t mark; /* of the others' processor times */
};

static void count_thread(const struct host_thread *thread, void *context)
{
    struct census *census = context;
    clockid_t clock;
    struct timespec time;
    if (thread == self.thread)
        return;
    if (thread->is_drivers)
        census->drivers++;
    else if (++census->others <= MOST_CLOCKS && pthread_getcpuclockid(thread->id, &clock) == 0 &&
             syscall(SYS_clock_gettime, clock, &time) == 0)
        census->mark = mix(mix(census->mark, (uint64_t)time.tv_sec), (uint64_t)time.tv_nsec);
}

/* False if the kernel has more threads: those that no hook saw, as of aio_read and io_uring. For a
 * moment it also counts one that has just been joined. */
static bool take_census(struct census *census)
{
    static bool had_strangers;
    for (unsigned round = 0; round < (had_strangers ? 1 : MOST_RECOUNTS); round++) {
        struct stat tasks;
        *census = (struct census){0};
        if (syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks, 0) != 0)
            return false;
        threads_visit(count_thread, census);
        size_t known = 1 + census->others + census->drivers + threads_unbegun_drivers;
        if (tasks.st_nlink == LINKS_OF_A_FOLDER + known) {
            had_strangers = false;
            return true;
        }
        spin_pause(round);
    }
    had_strangers = true;
    return false;
}

uint64_t solitude_mark_other_threads(void)
{
    struct census census;
    return take_census(&census) && census.others <= MOST_CLOCKS ? census.mark | 1 : 0;
}

static bool has_child(void)
{
    siginfo_t child;
    int any_state = WEXITED | WNOHANG | WNOWAIT | __WALL;
    return syscall(SYS_waitid, P_ALL, 0, &child, any_state, NULL) == 0 || errno != ECHILD;
}

static bool names_ring(const char *line, void *unused)
{
    (void)unused;
    return strstr(line, "[io_uring]");
}

bool solitude_has_other_callers(void)
{
    struct census census;
    return has_mpi || has_child() || !take_census(&census) || census.others ||
           proc_find_line("/proc/self/maps", names_ring, NULL);
}
