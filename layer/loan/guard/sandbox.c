#include "loan/guard/sandbox.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool may_kill;

/* Containers refuse the call, but systemd's filters kill for it. The child sends no signal when it
 * ends, and leaves no core. */
static bool child_survives_watchpoint(void)
{
    long child = syscall(SYS_clone, (unsigned long)CLONE_UNTRACED, NULL, NULL, NULL, NULL);
    if (child == 0) {
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(unsigned long){~0UL}, NULL, sizeof(long));
        syscall(SYS_prctl, PR_SET_DUMPABLE, 0UL, 0UL, 0UL, 0UL);
        syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0UL);
        syscall(SYS_exit_group, 0);
    }
    int status = -1;
    while (child > 0 && syscall(SYS_wait4, child, &status, __WCLONE, NULL) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

void sandbox_start(void)
{
    if (syscall(SYS_prctl, PR_GET_SECCOMP, 0UL, 0UL, 0UL, 0UL) > 0 && !child_survives_watchpoint())
        may_kill = true;
}

/* The program's own filter is not tried, as it may forbid the trial too. */
void sandbox_note_own_filter(void)
{
    may_kill = true;
}

bool sandbox_may_kill(void)
{
    return may_kill;
}
