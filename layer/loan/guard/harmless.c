#include "loan/guard/harmless.h"

#include "loan/guard/guards.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/times.h>
#include <unistd.h>

/* A pointer among a call's arguments. The first of those is number 1, so that 0 is none. */
struct buffer {
    uint8_t argument;
    uint16_t size; /* 0 if the next argument says */
};

enum { TIME = sizeof(struct timespec), STAT = sizeof(struct stat) };

static const struct {
    long number;
    struct buffer buffers[2];
} plain_calls[] = {
    {SYS_read, {{2, 0}}},
    {SYS_pread64, {{2, 0}}},
    {SYS_write, {{2, 0}}},
    {SYS_getrandom, {{1, 0}}},
    {SYS_openat, {{2, PATH_MAX}}},
    {SYS_newfstatat, {{2, PATH_MAX}, {3, STAT}}},
    {SYS_fstat, {{2, STAT}}},
    {SYS_lseek, {{0}}},
    {SYS_close, {{0}}},
    {SYS_futex, {{1, sizeof(int)}, {4, TIME}}},
    {SYS_nanosleep, {{1, TIME}, {2, TIME}}},
    {SYS_clock_nanosleep, {{3, TIME}, {4, TIME}}},
    {SYS_clock_gettime, {{2, TIME}}},
    {SYS_gettimeofday, {{1, TIME}, {2, TIME}}},
    {SYS_getrusage, {{2, sizeof(struct rusage)}}},
    {SYS_times, {{1, sizeof(struct tms)}}},
    {SYS_sched_yield, {{0}}},
    {SYS_getpid, {{0}}},
    {SYS_gettid, {{0}}},
    {SYS_brk, {{0}}},
    {SYS_mmap, {{1, 0}}},
    {SYS_munmap, {{1, 0}}},
    {SYS_mprotect, {{1, 0}}},
    {SYS_madvise, {{1, 0}}},
};

static bool is_guarded(const struct system_call *call, struct buffer buffer)
{
    uint64_t start = buffer.argument ? call->arguments[buffer.argument - 1] : 0;
    return start &&
           guards_may_overlap(start, buffer.size ? buffer.size : call->arguments[buffer.argument]);
}

static bool may_reach_other_process(const struct system_call *call)
{
    const uint64_t *arguments = call->arguments;
    uint32_t operation = (uint32_t)arguments[1] & ~(uint32_t)FUTEX_CLOCK_REALTIME;
    uint32_t kind = operation & ~(uint32_t)FUTEX_PRIVATE_FLAG;
    if (call->number == SYS_futex)
        return kind != FUTEX_WAIT && kind != FUTEX_WAIT_BITSET && operation != FUTEX_WAKE_PRIVATE;
    return call->number == SYS_write && arguments[0] != STDOUT_FILENO &&
           arguments[0] != STDERR_FILENO;
}

/* What the layer needs to keep its guards and its trace. */
static bool is_upkeep(const struct system_call *call)
{
    const uint64_t *mask = (const uint64_t *)call->arguments[1];
    switch (call->number) {
    case SYS_rt_sigprocmask:
        return !mask || !(*mask >> (SIGSYS - 1) & 1);
    case SYS_rt_sigaction:
        return !call->arguments[1];
    case SYS_sigaltstack:
        return !call->arguments[0];
    case SYS_mprotect:
    case SYS_perf_event_open:
    case SYS_process_vm_readv:
    case SYS_fcntl:
    case SYS_fallocate:
    case SYS_ftruncate:
    case SYS_prlimit64:
        return true;
    default:
        return false;
    }
}

bool harmless_call(const struct system_call *call, bool is_own)
{
    if (is_own && is_upkeep(call))
        return true;
    for (size_t i = 0; i < sizeof plain_calls / sizeof *plain_calls; i++)
        if (plain_calls[i].number == call->number)
            return !is_guarded(call, plain_calls[i].buffers[0]) &&
                   !is_guarded(call, plain_calls[i].buffers[1]) && !may_reach_other_process(call);
    return false;
}
