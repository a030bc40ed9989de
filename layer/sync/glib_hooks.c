/* GLib's futex-based mutexes, conditions, queues and pools. Its recursive mutexes, read-write locks
 * and threads are those of pthreads. */
#include "sync/sync.h"
#include "sync/tasks.h"

#define HOOK(name, before, after)                           \
    UNVERSIONED_HOOK(name, SIX_PARAMETERS)                  \
    {                                                       \
        before;                                             \
        word result = REAL(six_words, name)(SIX_ARGUMENTS); \
        after;                                              \
        return result;                                      \
    }

static inline void release(word object)
{
    sync_release((const void *)object);
}

static inline void acquire(word object, bool succeeded)
{
    if (succeeded)
        sync_acquire((const void *)object);
}

/* clang-format off */
HOOK(g_mutex_lock, , acquire(a, true))
HOOK(g_mutex_trylock, , acquire(a, (int)result))
HOOK(g_mutex_unlock, release(a), )
HOOK(g_cond_wait, release(b), sync_acquire_after_sleep((const void *)b))
HOOK(g_cond_wait_until, release(b), acquire(b, true))

HOOK(g_async_queue_lock, , acquire(a, true))
HOOK(g_async_queue_unlock, release(a), )
HOOK(g_async_queue_push, release(a), )
HOOK(g_async_queue_push_front, release(a), )
HOOK(g_async_queue_push_sorted, release(a), )
HOOK(g_async_queue_pop, , sync_acquire_after_sleep((const void *)a))
HOOK(g_async_queue_try_pop, , acquire(a, result))
HOOK(g_async_queue_timeout_pop, , acquire(a, result))
/* These let go of the queue's lock while they wait. */
HOOK(g_async_queue_pop_unlocked, release(a), acquire(a, true))
HOOK(g_async_queue_timeout_pop_unlocked, release(a), acquire(a, true))

HOOK(g_once_init_enter, , acquire(a, true); if ((int)result) sync_begin_initialiser())
HOOK(g_once_init_leave, sync_end_initialiser((const void *)a), )

HOOK(g_thread_pool_new, a = tasks_wrap(a), )
HOOK(g_thread_pool_new_full, a = tasks_wrap(a), )
HOOK(g_thread_pool_push, tasks_submit(), )
HOOK(g_thread_pool_free, , tasks_await())
/* clang-format on */
