#include "base/descriptors.h"

#include "base/pages.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>

enum { HIGH_DESCRIPTOR = 48, FREED_DESCRIPTORS = 8, STACK_SIZE = 256 << 10 };

/* The name under which sanitizers do not take it for a fork. */
int __clone(int (*routine)(void *), void *stack, int flags, void *argument, ...);

struct errand {
    bool (*work)(void *context);
    void *context;
    bool succeeded;
};

/* The table is a copy, so the program's files and their locks are untouched. */
static int run_errand(void *value)
{
    struct errand *errand = value;
    for (int file = 0; file < FREED_DESCRIPTORS; file++)
        if (file != STDERR_FILENO)
            descriptors_close(file);
    errand->succeeded = errand->work(errand->context);
    return 0;
}

bool descriptors_lend(bool (*work)(void *context), void *context)
{
    if (work(context))
        return true;
    char *stack = errno == EMFILE ? pages_map(STACK_SIZE) : NULL;
    if (!stack)
        return false;
    /* The caller sleeps until the new thread has ended, and lends it its thread-local storage. */
    struct errand errand = {work, context, false};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    __clone(run_errand, stack + STACK_SIZE,
            CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK | CLONE_UNTRACED,
            &errand);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pages_unmap(stack, STACK_SIZE);
    return errand.succeeded;
}

int descriptors_move_high(int file)
{
    int saved_errno = errno;
    int high = file < 0 ? -1 : (int)syscall(SYS_fcntl, file, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (high >= 0)
        descriptors_close(file);
    errno = saved_errno;
    return high >= 0 ? high : file;
}

void descriptors_close(int file)
{
    int saved_errno = errno;
    if (file >= 0)
        syscall(SYS_close, file);
    errno = saved_errno;
}
