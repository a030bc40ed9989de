/* Follows which threads block the guards' signals. A fault ends the process if SIGSEGV is blocked,
 * and a blocked SIGTRAP would stay pending, for sigwait or a signalfd to find. */
#include "base/next.h"
#include "loan/guard/escort.h"
#include "loan/guard/guards.h"
#include "loan/guard/raising.h"
#include "record/options.h"
#include "sync/threads.h"

#include <signal.h>

DECLARE_NEXT(sigprocmask);
DECLARE_NEXT(pthread_sigmask);

/* These two say whether the program has changed the flag. */
static bool raise_flag(atomic_bool *flag, int how, bool is_named)
{
    return is_named && how != SIG_UNBLOCK && !atomic_exchange(flag, true) && !self.muted;
}

static bool lower_flag(atomic_bool *flag, int how, bool is_named)
{
    bool is_let_through = how == SIG_UNBLOCK ? is_named : how == SIG_SETMASK && !is_named;
    return is_let_through && atomic_exchange(flag, false) && !self.muted;
}

/* A flag rises before its signal is blocked, and falls after it is let through again. */
static int change_mask(__typeof__(sigprocmask) *change, int how, const sigset_t *set, sigset_t *old)
{
    struct host_thread *thread = set && options.level > LEVEL_FAST ? self.thread : NULL;
    if (!thread)
        return change(how, set, old);
    bool has_traps = sigismember(set, SIGTRAP), has_faults = sigismember(set, SIGSEGV);
    if (how != SIG_UNBLOCK && has_traps && !self.muted)
        escort_end();
    if (raise_flag(&thread->blocks_traps, how, has_traps) && guard_count)
        raising_rejoin_watchpoints();
    if (raise_flag(&thread->blocks_faults, how, has_faults) && guard_count)
        raising_unseal();
    int result = change(how, set, old);
    if (result == 0)
        lower_flag(&thread->blocks_faults, how, has_faults);
    if (result == 0 && lower_flag(&thread->blocks_traps, how, has_traps) && guard_count)
        raising_rejoin_watchpoints();
    return result;
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(NEXT(sigprocmask), how, set, old);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(NEXT(pthread_sigmask), how, set, old);
}
