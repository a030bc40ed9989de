/* Follows which threads block SIGSEGV, since a fault in such a thread ends the process. */
#include "base/next.h"
#include "loan/guard/escort.h"
#include "loan/guard/guards.h"
#include "loan/guard/raising.h"
#include "record/options.h"
#include "sync/threads.h"

#include <signal.h>

DECLARE_NEXT(sigprocmask);
DECLARE_NEXT(pthread_sigmask);

/* The flag rises before the signal is blocked, and falls after it is let through again. */
static int change_mask(__typeof__(sigprocmask) *change, int how, const sigset_t *set, sigset_t *old)
{
    struct host_thread *thread = set && options.level > LEVEL_FAST ? self.thread : NULL;
    if (!thread)
        return change(how, set, old);
    if (how != SIG_UNBLOCK && sigismember(set, SIGTRAP) && !self.muted)
        escort_end();
    bool has_faults = sigismember(set, SIGSEGV);
    if (has_faults && how != SIG_UNBLOCK && !atomic_exchange(&thread->blocks_faults, true) &&
        !self.muted && guard_count)
        raising_unseal();
    int result = change(how, set, old);
    if (result == 0 && (how == SIG_UNBLOCK ? has_faults : how == SIG_SETMASK && !has_faults))
        thread->blocks_faults = false;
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
