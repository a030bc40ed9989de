#include "loan/guard/sandbox.h"

#include "base/next.h"
#include "loan/guard/escort.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

DECLARE_NEXT(prctl);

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
void sandbox_before_call(long number, long first_argument)
{
    if (number != SYS_seccomp && (number != SYS_prctl || (int)first_argument != PR_SET_SECCOMP))
        return;
    escort_end();
    may_kill = true;
}

bool sandbox_may_kill(void)
{
    return may_kill;
}

/* Like the C library's own, it passes on four more arguments however many there are. */
EXPORTED int prctl(int option, ...)
{
    unsigned long words[4];
    va_list rest;
    va_start(rest, option);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = va_arg(rest, unsigned long);
    va_end(rest);
    sandbox_before_call(SYS_prctl, option);
    return NEXT(prctl)(option, words[0], words[1], words[2], words[3]);
}
