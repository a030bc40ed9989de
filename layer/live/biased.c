#include "live/biased.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Long enough that taking the favour away adds little to the calls that earned it. */
enum { STREAK_FOR_FAVOUR = 1024 };

static bool can_revoke;

static bool order_threads(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

void biased_start(void)
{
    long commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);
    can_revoke = commands > 0 && commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED;
}

/* Registering takes milliseconds, so it waits until a program first needs it. If a sandbox has
 * since refused the call, a pause lets every store arrive all the same. */
static void order_all_threads(void)
{
    int saved_errno = errno;
    if (!order_threads(MEMBARRIER_CMD_PRIVATE_EXPEDITED) &&
        !(order_threads(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
          order_threads(MEMBARRIER_CMD_PRIVATE_EXPEDITED)))
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 10000000}, NULL);
    errno = saved_errno;
}

void biased_lock_slowly(struct biased *lock)
{
    struct host_flow *flow = self.flow;
    spin_lock(&lock->spin);
    struct host_flow *favourite = atomic_load_explicit(&lock->favourite, memory_order_relaxed);
    if (favourite && favourite != flow) {
        lock->favourite = NULL;
        order_all_threads();
        for (unsigned round = 0; favourite->favoured_lock == lock; round++)
            spin_pause(round);
    }
    lock->streak = lock->latest == flow ? lock->streak + 1 : 0;
    lock->latest = flow;
    if (lock->streak == STREAK_FOR_FAVOUR && can_revoke)
        atomic_store_explicit(&lock->favourite, flow, memory_order_release);
}
