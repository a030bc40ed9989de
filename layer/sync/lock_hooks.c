/* Mutexes, read-write locks, spin locks, condition variables, semaphores and barriers. */
#include "base/next.h"
#include "sync/sync.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

enum { READERS_PART = 1 };

typedef const struct timespec *deadline;

static inline void after_lock(const volatile void *object, int error)
{
    if (error == 0 || error == EOWNERDEAD)
        sync_acquire(object);
}

static inline void after_write_lock(const pthread_rwlock_t *object, int error)
{
    after_lock(object, error);
    after_lock(sync_part(object, READERS_PART), error);
}

/* Readers hand on to writers alone. glibc names the writer for as long as it holds the lock. */
static inline void release_rwlock(const pthread_rwlock_t *object)
{
    sync_release(object->__data.__cur_writer ? object : sync_part(object, READERS_PART));
}

static inline void after_barrier(const pthread_barrier_t *object, int result)
{
    after_lock(object, result == PTHREAD_BARRIER_SERIAL_THREAD ? 0 : result);
}

static inline void relock(void *const *mutex)
{
    sync_acquire(*mutex);
}

static inline void relock_after_sleep(void *const *mutex)
{
    sync_acquire_after_sleep(*mutex);
}

static inline void after_sleep(const volatile void *object, int error)
{
    if (error == 0)
        sync_acquire_after_sleep(object);
}

/* A driver takes dozens of locks for each command. Those go straight through, with no frame. */
#define HOOK(name, parameters, ...)                                                \
    DECLARE_NEXT(name);                                                            \
    __attribute__((noinline)) static int watch_##name parameters;                  \
    EXPORTED int name parameters                                                   \
    {                                                                              \
        __typeof__(&(name)) next =                                                 \
            atomic_load_explicit(&next_##name.function, memory_order_relaxed);     \
        return self.muted && next ? next(__VA_ARGS__) : watch_##name(__VA_ARGS__); \
    }                                                                              \
    static int watch_##name parameters

#define ACQUIRE_HOOK(name, after, parameters, ...) \
    HOOK(name, parameters, __VA_ARGS__)            \
    {                                              \
        if (self.before_lock && !self.muted)       \
            self.before_lock();                    \
        int result = NEXT(name)(__VA_ARGS__);      \
        after(object, result);                     \
        return result;                             \
    }

#define PLAIN_HOOK(name, after, type) ACQUIRE_HOOK(name, after, (type object), object)
#define TIMED_HOOK(name, after, type) \
    ACQUIRE_HOOK(name, after, (type object, deadline until), object, until)
#define CLOCK_HOOK(name, after, type) \
    ACQUIRE_HOOK(name, after, (type object, clockid_t clock, deadline until), object, clock, until)

#define RELEASE_HOOK(name, before, type) \
    HOOK(name, (type object), object)    \
    {                                    \
        before(object);                  \
        return NEXT(name)(object);       \
    }

/* The mutex is held again after a time-out, and before a cancelled thread's handlers run. */
#define CONDITION_HOOK(name, after, parameters, ...)        \
    DECLARE_NEXT(name);                                     \
    EXPORTED int name parameters                            \
    {                                                       \
        __attribute__((cleanup(after))) void *held = mutex; \
        sync_release(held);                                 \
        return NEXT(name)(__VA_ARGS__);                     \
    }

/* clang-format off */
PLAIN_HOOK(pthread_mutex_lock, after_lock, pthread_mutex_t *)
PLAIN_HOOK(pthread_mutex_trylock, after_lock, pthread_mutex_t *)
TIMED_HOOK(pthread_mutex_timedlock, after_lock, pthread_mutex_t *)
CLOCK_HOOK(pthread_mutex_clocklock, after_lock, pthread_mutex_t *)
RELEASE_HOOK(pthread_mutex_unlock, sync_release, pthread_mutex_t *)

PLAIN_HOOK(mtx_lock, after_lock, mtx_t *)
PLAIN_HOOK(mtx_trylock, after_lock, mtx_t *)
TIMED_HOOK(mtx_timedlock, after_lock, mtx_t *)
RELEASE_HOOK(mtx_unlock, sync_release, mtx_t *)

PLAIN_HOOK(pthread_rwlock_rdlock, after_lock, pthread_rwlock_t *)
PLAIN_HOOK(pthread_rwlock_tryrdlock, after_lock, pthread_rwlock_t *)
TIMED_HOOK(pthread_rwlock_timedrdlock, after_lock, pthread_rwlock_t *)
CLOCK_HOOK(pthread_rwlock_clockrdlock, after_lock, pthread_rwlock_t *)
PLAIN_HOOK(pthread_rwlock_wrlock, after_write_lock, pthread_rwlock_t *)
PLAIN_HOOK(pthread_rwlock_trywrlock, after_write_lock, pthread_rwlock_t *)
TIMED_HOOK(pthread_rwlock_timedwrlock, after_write_lock, pthread_rwlock_t *)
CLOCK_HOOK(pthread_rwlock_clockwrlock, after_write_lock, pthread_rwlock_t *)
RELEASE_HOOK(pthread_rwlock_unlock, release_rwlock, pthread_rwlock_t *)

PLAIN_HOOK(pthread_spin_lock, after_lock, pthread_spinlock_t *)
PLAIN_HOOK(pthread_spin_trylock, after_lock, pthread_spinlock_t *)
RELEASE_HOOK(pthread_spin_unlock, sync_release, pthread_spinlock_t *)

PLAIN_HOOK(sem_wait, after_sleep, sem_t *)
PLAIN_HOOK(sem_trywait, after_lock, sem_t *)
TIMED_HOOK(sem_timedwait, after_lock, sem_t *)
CLOCK_HOOK(sem_clockwait, after_lock, sem_t *)
RELEASE_HOOK(sem_post, sync_release, sem_t *)

CONDITION_HOOK(pthread_cond_wait, relock_after_sleep,
               (pthread_cond_t *condition, pthread_mutex_t *mutex), condition, mutex)
CONDITION_HOOK(pthread_cond_timedwait, relock,
               (pthread_cond_t *condition, pthread_mutex_t *mutex, deadline until),
               condition, mutex, until)
CONDITION_HOOK(pthread_cond_clockwait, relock,
               (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, deadline until),
               condition, mutex, clock, until)
CONDITION_HOOK(cnd_wait, relock_after_sleep, (cnd_t *condition, mtx_t *mutex), condition, mutex)
CONDITION_HOOK(cnd_timedwait, relock, (cnd_t *condition, mtx_t *mutex, deadline until),
               condition, mutex, until)

DECLARE_NEXT(pthread_barrier_wait);
/* clang-format on */

EXPORTED int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    sync_release(barrier);
    int result = NEXT(pthread_barrier_wait)(barrier);
    after_barrier(barrier, result);
    return result;
}

#ifdef __x86_64__
/* Binaries from before glibc 2.3.2 have condition variables of another layout, and must pass by. */
__asm__(".symver pthread_cond_wait, pthread_cond_wait@@@GLIBC_2.3.2");
__asm__(".symver pthread_cond_timedwait, pthread_cond_timedwait@@@GLIBC_2.3.2");
#endif
