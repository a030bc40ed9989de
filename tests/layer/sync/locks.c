/* Every form of every POSIX and C11 lock hands a kernel over, and a different lock does not. */
#include "scenario.h"

#include <clrace/annotate.h>
#include <errno.h>
#include <semaphore.h>
#include <threads.h>

static pthread_mutex_t mutexes[2], robust[2];
static pthread_rwlock_t rwlocks[2];
static pthread_spinlock_t spins[2];
static sem_t semaphores[2];
static mtx_t c11[2];
static pthread_once_t onces[2];
static once_flag flags[2];
static char marks[2];

#define GUARDED(lock, unlock, ...) \
    CHECK(lock(__VA_ARGS__));      \
    SET();                         \
    CHECK(unlock)

#define MUTEX(lock, ...) GUARDED(lock, pthread_mutex_unlock(&mutexes[i]), &mutexes[i], ##__VA_ARGS__)
#define RWLOCK(lock, ...) GUARDED(lock, pthread_rwlock_unlock(&rwlocks[i]), &rwlocks[i], ##__VA_ARGS__)
#define SPIN(lock) GUARDED(lock, pthread_spin_unlock(&spins[i]), &spins[i])
#define C11(lock, ...) GUARDED(lock, mtx_unlock(&c11[i]), &c11[i], ##__VA_ARGS__)
#define POST \
    SET();   \
    CHECK(sem_post(&semaphores[i]))
#define TAKE(wait, ...)           \
    if (racy)                     \
        sem_post(&semaphores[i]); \
    GUARDED(wait, 0, &semaphores[i], ##__VA_ARGS__)
#define TIMED LATER(CLOCK_REALTIME)
#define CLOCKED CLOCK_MONOTONIC, LATER(CLOCK_MONOTONIC)
#define WRITER RWLOCK(pthread_rwlock_wrlock)
#define READER RWLOCK(pthread_rwlock_rdlock)

HAND_OVER(mutex, MUTEX(pthread_mutex_lock), MUTEX(pthread_mutex_lock))
HAND_OVER(mutex_try, MUTEX(pthread_mutex_lock), MUTEX(pthread_mutex_trylock))
HAND_OVER(mutex_timed, MUTEX(pthread_mutex_lock), MUTEX(pthread_mutex_timedlock, TIMED))
HAND_OVER(mutex_clock, MUTEX(pthread_mutex_lock), MUTEX(pthread_mutex_clocklock, CLOCKED))
HAND_OVER(read_lock, WRITER, READER)
HAND_OVER(read_try, WRITER, RWLOCK(pthread_rwlock_tryrdlock))
HAND_OVER(read_timed, WRITER, RWLOCK(pthread_rwlock_timedrdlock, TIMED))
HAND_OVER(read_clock, WRITER, RWLOCK(pthread_rwlock_clockrdlock, CLOCKED))
HAND_OVER(write_after_write, WRITER, WRITER)
HAND_OVER(write_lock, READER, WRITER)
HAND_OVER(write_try, READER, RWLOCK(pthread_rwlock_trywrlock))
HAND_OVER(write_timed, READER, RWLOCK(pthread_rwlock_timedwrlock, TIMED))
HAND_OVER(write_clock, READER, RWLOCK(pthread_rwlock_clockwrlock, CLOCKED))
HAND_OVER(spin, SPIN(pthread_spin_lock), SPIN(pthread_spin_lock))
HAND_OVER(spin_try, SPIN(pthread_spin_lock), SPIN(pthread_spin_trylock))
HAND_OVER(semaphore, POST, TAKE(sem_wait))
HAND_OVER(semaphore_try, POST, TAKE(sem_trywait))
HAND_OVER(semaphore_timed, POST, TAKE(sem_timedwait, TIMED))
HAND_OVER(semaphore_clock, POST, TAKE(sem_clockwait, CLOCKED))
HAND_OVER(c11_mutex, C11(mtx_lock), C11(mtx_lock))
HAND_OVER(c11_try, C11(mtx_lock), C11(mtx_trylock))
HAND_OVER(c11_timed, C11(mtx_lock), C11(mtx_timedlock, TIMED))
HAND_OVER(annotated, SET(); clrace_happens_before(&marks[i]), clrace_happens_after(&marks[i]); SET())

HAND_OVER(read_after_read, READER, CHECK((i ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(rwlocks)); SET();
          CHECK(pthread_rwlock_unlock(rwlocks)))

/* A wait that fails orders nothing, and keeps its errno. */
HAND_OVER(failed_wait, POST; if (racy) sem_wait(semaphores), CHECK(sem_trywait(semaphores) != -i || (i && errno != EAGAIN));
          SET())

/* The owner dies with the lock, after an unlock that the next owner follows. */
HAND_OVER(dead_owner, GUARDED(pthread_mutex_lock, pthread_mutex_unlock(&robust[i]), &robust[i]);
          pthread_mutex_lock(&robust[i]), CHECK(pthread_mutex_lock(&robust[i]) != (racy ? 0 : EOWNERDEAD)); SET())

static void set_once(void)
{
    SET();
}

static void nothing(void)
{
}

HAND_OVER(once, pthread_once(&onces[i], set_once), pthread_once(&onces[i], nothing); SET())
HAND_OVER(c11_once, call_once(&flags[i], set_once), call_once(&flags[i], nothing); SET())

static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static cnd_t c11_condition;
static int turn;

/* The waiter sets before it waits and after it wakes, and the waker in between. When racy, the
 * waker leaves its set until it has unlocked. */
#define CONDITION(name, lock, unlock, wake, wait) \
    static void *name##_waiter(void *unused)      \
    {                                             \
        CHECK(lock);                              \
        SET();                                    \
        reach(1);                                 \
        for (turn = 0; !turn;)                    \
            CHECK(wait);                          \
        await(2);                                 \
        SET();                                    \
        CHECK(unlock);                            \
        return unused;                            \
    }                                             \
    static void *name##_waker(void *unused)       \
    {                                             \
        await(1);                                 \
        CHECK(lock);                              \
        turn = 1;                                 \
        CHECK(wake);                              \
        if (racy)                                 \
            CHECK(unlock);                        \
        SET();                                    \
        if (!racy)                                \
            CHECK(unlock);                        \
        reach(2);                                 \
        return unused;                            \
    }                                             \
    static void name(void)                        \
    {                                             \
        run_both(name##_waiter, name##_waker);    \
        expect_if(racy, UNORDERED);               \
    }

#define POSIX_CONDITION(name, wait, ...)                                                                         \
    CONDITION(name, pthread_mutex_lock(mutexes), pthread_mutex_unlock(mutexes), pthread_cond_signal(&condition), \
              wait(&condition, mutexes, ##__VA_ARGS__))
#define C11_CONDITION(name, wait, ...) \
    CONDITION(name, mtx_lock(c11), mtx_unlock(c11), cnd_signal(&c11_condition), wait(&c11_condition, c11, ##__VA_ARGS__))

POSIX_CONDITION(condition_wait, pthread_cond_wait)
POSIX_CONDITION(condition_timed, pthread_cond_timedwait, TIMED)
POSIX_CONDITION(condition_clock, pthread_cond_clockwait, CLOCKED)
C11_CONDITION(c11_wait, cnd_wait)
C11_CONDITION(c11_timed_wait, cnd_timedwait, TIMED)

static pthread_barrier_t barrier;

static void *before_barrier(void *unused)
{
    if (racy) {
        pthread_barrier_wait(&barrier);
        await(1);
    }
    SET();
    if (!racy)
        pthread_barrier_wait(&barrier);
    return unused;
}

static void *after_barrier(void *unused)
{
    pthread_barrier_wait(&barrier);
    SET();
    reach(1);
    return unused;
}

static void thread_barrier(void)
{
    run_both(before_barrier, after_barrier);
    expect_if(racy, UNORDERED);
}

#ifdef __x86_64__
/* What a binary from before glibc 2.3.2 calls. Its condition variable is a pointer to a real one. */
int old_wait(void **condition, pthread_mutex_t *mutex, const struct timespec *until);
int old_signal(void **condition);
__asm__(".symver old_wait, pthread_cond_timedwait@GLIBC_2.2.5");
__asm__(".symver old_signal, pthread_cond_signal@GLIBC_2.2.5");

static void use_old_condition_variable(void)
{
    void *old[8] = {0};
    CHECK(pthread_mutex_lock(mutexes));
    CHECK(old_wait(old, mutexes, &(struct timespec){0}) != ETIMEDOUT);
    CHECK(pthread_mutex_unlock(mutexes));
    CHECK(old_signal(old));
    CHECK(old[1] || old[2] || old[3] || old[4]);
}
#endif

static const struct scenario scenarios[] = {
    SCENARIO(mutex),           SCENARIO(mutex_try),       SCENARIO(mutex_timed),
    SCENARIO(mutex_clock),     SCENARIO(read_lock),       SCENARIO(read_try),
    SCENARIO(read_timed),      SCENARIO(read_clock),      SCENARIO(write_after_write),
    SCENARIO(write_lock),      SCENARIO(write_try),       SCENARIO(write_timed),
    SCENARIO(write_clock),     SCENARIO(read_after_read), SCENARIO(spin),
    SCENARIO(spin_try),        SCENARIO(failed_wait),     SCENARIO(semaphore),
    SCENARIO(semaphore_try),   SCENARIO(semaphore_timed), SCENARIO(semaphore_clock),
    SCENARIO(c11_mutex),       SCENARIO(c11_try),         SCENARIO(c11_timed),
    SCENARIO(annotated),       SCENARIO(dead_owner),      SCENARIO(once),
    SCENARIO(c11_once),        SCENARIO(condition_wait),  SCENARIO(condition_timed),
    SCENARIO(condition_clock), SCENARIO(c11_wait),        SCENARIO(c11_timed_wait),
    SCENARIO(thread_barrier),
};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    for (size_t i = 0; i < 2; i++) {
        pthread_mutex_init(&robust[i], &attributes);
        pthread_spin_init(&spins[i], 0);
        sem_init(&semaphores[i], 0, 0);
        mtx_init(&c11[i], mtx_timed);
    }
    cnd_init(&c11_condition);
    pthread_barrier_init(&barrier, NULL, 2);
#ifdef __x86_64__
    use_old_condition_variable();
#endif
    return RUN_SCENARIOS(scenarios);
}
