#include "record/stopwatch.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static uint64_t origin_ns;
static __typeof__(clock_gettime) *read_clock = clock_gettime;

static uint64_t monotonic_ns(void)
{
    struct timespec now;
    read_clock(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec - origin_ns;
}

#ifdef __x86_64__

enum { SCALE_BITS = 32, CALIBRATION_NS = 300000, READINGS = 8 };

static uint64_t origin_cycles;
static uint64_t scale; /* nanoseconds per cycle, in fixed point; 0 if the counter is not used */

/* The kernel gives the counter up if it differs between processors or changes speed. */
static bool kernel_trusts_counter(void)
{
    char source[8] = "";
    long file = syscall(SYS_openat, AT_FDCWD,
                        "/sys/devices/system/clocksource/clocksource0/current_clocksource",
                        O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    syscall(SYS_read, file, source, sizeof source - 1);
    syscall(SYS_close, file);
    return strcmp(source, "tsc\n") == 0;
}

struct reading {
    uint64_t cycles, ns;
};

/* The quickest of several tries is the one that nothing interrupted. */
static struct reading read_both_clocks(void)
{
    struct reading best = {0};
    uint64_t least_spread = UINT64_MAX;
    for (int i = 0; i < READINGS; i++) {
        uint64_t before = __builtin_ia32_rdtsc();
        uint64_t ns = monotonic_ns();
        uint64_t spread = __builtin_ia32_rdtsc() - before;
        if (spread < least_spread) {
            least_spread = spread;
            best = (struct reading){before + spread / 2, ns};
        }
    }
    return best;
}

static void calibrate_counter(void)
{
    if (!kernel_trusts_counter())
        return;
    struct reading first = read_both_clocks(), last = first;
    while (last.ns - first.ns < CALIBRATION_NS)
        last = read_both_clocks();
    origin_cycles = first.cycles;
    scale = (uint64_t)(((__uint128_t)(last.ns - first.ns) << SCALE_BITS) /
                       (last.cycles - first.cycles));
}

uint64_t stopwatch_now_roughly(void)
{
    if (!scale)
        return monotonic_ns();
    return (uint64_t)((__uint128_t)(__builtin_ia32_rdtsc() - origin_cycles) * scale >> SCALE_BITS);
}

uint64_t stopwatch_now(void)
{
    __builtin_ia32_lfence();
    return stopwatch_now_roughly();
}

#else

static void calibrate_counter(void)
{
}

uint64_t stopwatch_now_roughly(void)
{
    return monotonic_ns();
}

uint64_t stopwatch_now(void)
{
    return monotonic_ns();
}

#endif

void stopwatch_start(void)
{
    /* The C library's own, since faketime and the mocks of unit tests stop or bend the program's.
     */
    void *own = dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "clock_gettime");
    if (own)
        read_clock = own;
    origin_ns = monotonic_ns() - 1;
    calibrate_counter();
}
