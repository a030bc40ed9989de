#include "base/spin.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { BUSY_ROUNDS = 200, YIELDING_ROUNDS = 8, NAP_NS = 50000 };

static _Atomic pid_t process;

void spin_claim_process(void)
{
    process = getpid();
}

void spin_pause(unsigned round)
{
    int saved_errno = errno;
    /* Only sleeping lets a holder of lower real-time priority run. */
    if (round < YIELDING_ROUNDS)
        syscall(SYS_sched_yield);
    else
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    errno = saved_errno;
}

/* Other libraries' fork handlers unlock mutexes before ours has run, and a holder that was another
 * thread of the parent never lets go. */
static bool holder_is_gone(void)
{
    pid_t owner = process;
    return owner && owner != getpid();
}

void spin_wait(struct spin *spin)
{
    for (unsigned round = 0;; round++) {
        if (!atomic_load_explicit(&spin->held, memory_order_relaxed) &&
            !atomic_exchange_explicit(&spin->held, true, memory_order_acquire))
            return;
        if (round < BUSY_ROUNDS)
            continue;
        if (holder_is_gone())
            return;
        spin_pause(round - BUSY_ROUNDS);
    }
}
