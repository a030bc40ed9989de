/* Creating and joining threads, and one-time initialisation, in POSIX and in C11. */
#include "base/next.h"
#include "sync/sync.h"
#include "sync/threads.h"

#include <threads.h>

DECLARE_NEXT(pthread_create);
DECLARE_NEXT(thrd_create);
DECLARE_NEXT(pthread_once);
DECLARE_NEXT(call_once);

static void *run_posix_thread(void *value)
{
    struct host_thread *thread = value;
    threads_begin(thread);
    return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int run_c11_thread(void *value)
{
    struct host_thread *thread = value;
    threads_begin(thread);
    return ((thrd_start_t)thread->routine)(thread->argument);
}

EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    struct host_thread *thread = threads_prepare((void *)routine, argument);
    if (!thread)
        return NEXT(pthread_create)(id, attributes, routine, argument);
    int error = NEXT(pthread_create)(id, attributes, run_posix_thread, thread);
    threads_created(thread, error ? NULL : id);
    return error;
}

EXPORTED int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct host_thread *thread = threads_prepare((void *)routine, argument);
    if (!thread)
        return NEXT(thrd_create)(id, routine, argument);
    int error = NEXT(thrd_create)(id, run_c11_thread, thread);
    threads_created(thread, error ? NULL : id);
    return error;
}

/* The cleanup also runs when the joiner is cancelled. */
#define JOIN_HOOK(name, waits, parameters, ...)                       \
    DECLARE_NEXT(name);                                               \
    EXPORTED int name parameters                                      \
    {                                                                 \
        __attribute__((cleanup(threads_end_join))) struct join join = \
            threads_begin_join(id, waits);                            \
        int error = NEXT(name)(__VA_ARGS__);                          \
        join.succeeded = error == 0;                                  \
        return error;                                                 \
    }

/* clang-format off */
JOIN_HOOK(pthread_join, true, (pthread_t id, void **result), id, result)
JOIN_HOOK(pthread_tryjoin_np, false, (pthread_t id, void **result), id, result)
JOIN_HOOK(pthread_timedjoin_np, false, (pthread_t id, void **result, const struct timespec *until),
          id, result, until)
JOIN_HOOK(pthread_clockjoin_np, false,
          (pthread_t id, void **result, clockid_t clock, const struct timespec *until),
          id, result, clock, until)
JOIN_HOOK(thrd_join, true, (thrd_t id, int *result), id, result)
/* clang-format on */

struct once {
    const void *control;
    void (*routine)(void);
    const struct once *outer;
};

/* The routine takes no argument. */
static _Thread_local const struct once *current_once;

static void release_once(const struct once **once)
{
    sync_release((*once)->control);
}

/* A routine that throws or is cancelled comes before the next attempt. */
static void run_once(void)
{
    __attribute__((cleanup(release_once))) const struct once *once = current_once;
    sync_acquire(once->control);
    once->routine();
}

static void leave_once(const struct once *once)
{
    current_once = once->outer;
    sync_acquire(once->control);
}

EXPORTED int pthread_once(pthread_once_t *control, void (*routine)(void))
{
    __attribute__((cleanup(leave_once))) struct once once = {control, routine, current_once};
    current_once = &once;
    return NEXT(pthread_once)(control, run_once);
}

EXPORTED void call_once(once_flag *control, void (*routine)(void))
{
    __attribute__((cleanup(leave_once))) struct once once = {control, routine, current_once};
    current_once = &once;
    NEXT(call_once)(control, run_once);
}
