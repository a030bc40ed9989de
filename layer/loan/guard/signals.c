#include "loan/guard/signals.h"

#include "base/next.h"
#include "base/spin.h"
#include "sync/self.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef void plain_handler(int);

plain_handler *bsd_signal(int number, plain_handler *handler);

DECLARE_NEXT(sigaction);
DECLARE_NEXT(signal);
DECLARE_NEXT(bsd_signal);
DECLARE_NEXT(sysv_signal);
DECLARE_NEXT(__sysv_signal);

/* Under the net, a fault may come in the program's handler, and a system call in the fault's. */
enum { NESTED_UNDER_NET = 3 };
/* Noting an access takes 7 KiB without optimisation. */
enum { ROOM_FOR_FRAMES = 12 << 10 };

static struct shared_signal {
    atomic_bool is_taken;
    /* The program's action is the one at `version`, so that the handler needs no lock. */
    _Atomic unsigned version;
    struct sigaction actions[4];
} faults, traps, system_calls;

static signal_claimer *claim_signal;
static struct spin lock;
static pid_t owner; /* a child of vfork shares these variables, but not the handlers */
static atomic_bool uses_alternate_stacks, may_interrupt;

static struct shared_signal *shared_signal(int number)
{
    return number == SIGSEGV ? &faults : number == SIGTRAP ? &traps : &system_calls;
}

static struct sigaction *action_at(struct shared_signal *shared, unsigned version)
{
    return &shared->actions[version % (sizeof shared->actions / sizeof *shared->actions)];
}

static unsigned long bit_of(int number)
{
    return 1UL << (number - 1);
}

/* The signals that a mask can hold are all in the first word. */
static unsigned long *word_of(sigset_t *set)
{
    return &set->__val[0];
}

/* Handlers call sigaction too, so none may run while the lock is held. The net needs
 * SIGSYS. Gives the earlier mask. */
static unsigned long lock_actions(void)
{
    unsigned long others = ~bit_of(SIGSYS), mask;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &others, &mask, sizeof mask);
    spin_lock(&lock);
    return mask;
}

static void unlock_actions(unsigned long mask)
{
    spin_unlock(&lock);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

static bool has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* A fault happens again when the handler returns, and so ends the process at its own place. */
static void act_by_default(int number, const siginfo_t *info)
{
    NEXT(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (number != SIGSEGV || info->si_code <= 0 || info->si_code == SI_KERNEL)
        syscall(SYS_tgkill, getpid(), gettid(), number);
}

static void handle(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    bool is_claimed = claim_signal(info, context);
    errno = saved_errno;
    if (is_claimed)
        return;
    struct shared_signal *shared = shared_signal(number);
    struct sigaction action = *action_at(shared, shared->version);
    if (!has_handler(&action)) {
        if (action.sa_handler == SIG_DFL || info->si_code > 0)
            act_by_default(number, info);
        return;
    }
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    /* The mask that the kernel would have given the program's handler. */
    unsigned long mask = *word_of(&((ucontext_t *)context)->uc_sigmask) |
                         *word_of(&action.sa_mask) |
                         (action.sa_flags & SA_NODEFER ? 0 : bit_of(number));
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

/* The layer's handler gets the program's flags, so the kernel still applies them. For a fault or a
 * trap it holds other signals back: their handlers may leave by longjmp or exit, or fault too. */
static int stand_in_for(int number, const struct sigaction *action)
{
    struct shared_signal *shared = shared_signal(number);
    *action_at(shared, shared->version + 1) = *action;
    shared->version++;
    struct sigaction own =
        has_handler(action) ? *action : (struct sigaction){.sa_flags = SA_RESTART};
    own.sa_sigaction = handle;
    own.sa_flags = (int)((unsigned)own.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    if (uses_alternate_stacks)
        own.sa_flags |= SA_ONSTACK;
    /* Another signal's handler may interrupt this one, and make a system call under the net. */
    if (number == SIGSYS)
        own.sa_flags |= SA_NODEFER;
    else
        *word_of(&own.sa_mask) |= ~(bit_of(SIGSEGV) | bit_of(SIGSYS) | bit_of(SIGBUS));
    return NEXT(sigaction)(number, &own, NULL);
}

void signals_start(signal_claimer *claim)
{
    claim_signal = claim;
    owner = getpid();
}

bool signals_take(int number)
{
    struct shared_signal *shared = shared_signal(number);
    struct sigaction current;
    unsigned long mask = lock_actions();
    bool is_ours = NEXT(sigaction)(number, NULL, &current) == 0;
    if (is_ours && shared->is_taken)
        is_ours = current.sa_sigaction == handle;
    else if (is_ours)
        shared->is_taken = is_ours = stand_in_for(number, &current) == 0;
    unlock_actions(mask);
    return is_ours;
}

/* As the kernel has it, so that a handler counts however it was set. */
static unsigned long mask_of_handler(int number)
{
    struct {
        plain_handler *handler;
        unsigned long flags, restorer, mask;
    } action = {0};
    syscall(SYS_rt_sigaction, number, NULL, &action, sizeof action.mask);
    return action.handler == SIG_DFL || action.handler == SIG_IGN ? 0 : action.mask;
}

static bool has_small_signal_stack(size_t handlers)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) != 0 ||
           (!(stack.ss_flags & SS_DISABLE) &&
            stack.ss_size < handlers * getauxval(AT_MINSIGSTKSZ) + ROOM_FOR_FRAMES);
}

bool signals_have_room(int number)
{
    struct shared_signal *shared = shared_signal(number);
    bool is_on_stack =
        uses_alternate_stacks || action_at(shared, shared->version)->sa_flags & SA_ONSTACK;
    return !is_on_stack || !has_small_signal_stack(1);
}

bool signals_suit_net(void)
{
    /* A crash reporter's handler runs once. Any other may serve a dispatch of the program's own. */
    struct sigaction action;
    if (sigaction(SIGSYS, NULL, &action) != 0 ||
        (has_handler(&action) && !((unsigned)action.sa_flags & SA_RESETHAND)) ||
        has_small_signal_stack(NESTED_UNDER_NET) || !signals_take(SIGSYS))
        return false;
    unsigned long blocked = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, sizeof blocked);
    for (int number = 1; number < NSIG; number++)
        blocked |= mask_of_handler(number) & ~(number == SIGSEGV ? bit_of(SIGSEGV) : 0);
    return !(blocked & (bit_of(SIGSEGV) | bit_of(SIGSYS)));
}

static void renew(int number)
{
    struct shared_signal *shared = shared_signal(number);
    if (!shared->is_taken || !signals_take(number))
        return;
    unsigned long mask = lock_actions();
    stand_in_for(number, action_at(shared, shared->version));
    unlock_actions(mask);
}

void signals_use_alternate_stacks(void)
{
    if (atomic_exchange(&uses_alternate_stacks, true))
        return;
    renew(SIGSEGV);
    renew(SIGTRAP);
    renew(SIGSYS);
}

void signals_after_fork(void)
{
    spin_unlock(&lock);
    owner = getpid();
}

static void note_handler(int number, plain_handler *handler)
{
    bool is_threads_own = number == SIGSEGV || number == SIGTRAP || number == SIGSYS ||
                          number == SIGBUS || number == SIGFPE || number == SIGILL ||
                          number == SIGABRT || number == SIGPIPE;
    if (!is_threads_own && !self.muted && handler != SIG_DFL && handler != SIG_IGN)
        may_interrupt = true;
}

bool signals_may_interrupt(void)
{
    return may_interrupt;
}

static bool is_shared(int number)
{
    return (number == SIGSEGV || number == SIGTRAP || number == SIGSYS) && owner &&
           owner == getpid();
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *earlier)
{
    if (action)
        note_handler(number, action->sa_handler);
    if (!is_shared(number))
        return NEXT(sigaction)(number, action, earlier);
    /* The program's own structures may lie in guarded memory, so they are used outside the lock. */
    struct sigaction wanted = action ? *action : (struct sigaction){0}, old;
    struct shared_signal *shared = shared_signal(number);
    unsigned long mask = lock_actions();
    int result = NEXT(sigaction)(number, action && !shared->is_taken ? &wanted : NULL, &old);
    if (result == 0 && shared->is_taken) {
        if (old.sa_sigaction == handle)
            old = *action_at(shared, shared->version);
        if (action)
            result = stand_in_for(number, &wanted);
    }
    unlock_actions(mask);
    if (result == 0 && earlier)
        *earlier = old;
    return result;
}

static plain_handler *set_plain_handler(int number, plain_handler *handler, unsigned flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags}, earlier;
    if (!(flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    return sigaction(number, &action, &earlier) == 0 ? earlier.sa_handler : SIG_ERR;
}

#define SIGNAL_HOOK(name, flags)                                                                   \
    EXPORTED plain_handler *name(int number, plain_handler *handler)                               \
    {                                                                                              \
        note_handler(number, handler);                                                             \
        return is_shared(number) && handler != SIG_ERR ? set_plain_handler(number, handler, flags) \
                                                       : NEXT(name)(number, handler);              \
    }

SIGNAL_HOOK(signal, SA_RESTART)
SIGNAL_HOOK(bsd_signal, SA_RESTART)
SIGNAL_HOOK(sysv_signal, SA_RESETHAND | SA_NODEFER)
/* What a strictly conforming C program calls. */
SIGNAL_HOOK(__sysv_signal, SA_RESETHAND | SA_NODEFER)
