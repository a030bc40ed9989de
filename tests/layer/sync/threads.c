/* Creating, joining, cancelling and ending threads, few and many. */
#include "scenario.h"

#include <errno.h>
#include <limits.h>
#include <semaphore.h>
#include <threads.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *set_and_end(void *unused)
{
    SET();
    reach(1);
    return unused;
}

static int try_until_joined(pthread_t thread)
{
    int error;
    while ((error = pthread_tryjoin_np(thread, NULL)) == EBUSY)
        usleep(100);
    return error;
}

#define JOIN(name, join)                                    \
    static void name(void)                                  \
    {                                                       \
        SET();                                              \
        pthread_t thread = start_thread(set_and_end, NULL); \
        if (racy)                                           \
            await(1);                                       \
        else                                                \
            CHECK(join);                                    \
        SET();                                              \
        if (racy)                                           \
            CHECK(join);                                    \
        expect_if(racy, UNORDERED);                         \
    }

JOIN(join, pthread_join(thread, NULL))
JOIN(join_try, try_until_joined(thread))
JOIN(join_timed, pthread_timedjoin_np(thread, NULL, LATER(CLOCK_REALTIME)))
JOIN(join_clock, pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, LATER(CLOCK_MONOTONIC)))

static int set_in_c11_thread(void *unused)
{
    set_and_end(unused);
    return -42;
}

static void c11_thread(void)
{
    thrd_t thread;
    int result = 0;
    SET();
    CHECK(thrd_create(&thread, set_in_c11_thread, NULL));
    await(1);
    if (racy)
        SET();
    CHECK(thrd_join(thread, &result) || result != -42);
    SET();
    expect_if(racy, UNORDERED);
}

/* Knowledge passes through a thread that never calls OpenCL. */
static sem_t to_middle, from_middle;

static void *middle(void *unused)
{
    if (racy)
        sem_post(&from_middle);
    reach(1);
    sem_wait(&to_middle);
    if (!racy)
        sem_post(&from_middle);
    return unused;
}

static void *before_middle(void *unused)
{
    await(1);
    SET();
    sem_post(&to_middle);
    reach(2);
    return unused;
}

static void go_between(void)
{
    pthread_t first = start_thread(before_middle, NULL), second = start_thread(middle, NULL);
    await(2);
    sem_wait(&from_middle);
    SET();
    CHECK(pthread_join(first, NULL) || pthread_join(second, NULL));
    expect_if(racy, UNORDERED);
}

static void set_and_unlock(void *unused)
{
    (void)unused;
    await(2);
    SET();
    pthread_mutex_unlock(&mutex);
}

static void *wait_for_ever(void *unused)
{
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(set_and_unlock, NULL);
    reach(1);
    while (!unused)
        pthread_cond_wait(&never, &mutex);
    pthread_cleanup_pop(0);
    return unused;
}

/* The handler of a thread that is cancelled in a wait holds the mutex again. */
static void cancelled_wait(void)
{
    pthread_t thread = start_thread(wait_for_ever, NULL);
    await(1);
    pthread_mutex_lock(&mutex);
    if (racy)
        pthread_mutex_unlock(&mutex);
    SET();
    CHECK(pthread_cancel(thread));
    if (!racy)
        pthread_mutex_unlock(&mutex);
    reach(2);
    void *result;
    CHECK(pthread_join(thread, &result) || result != PTHREAD_CANCELED);
    SET();
    expect_if(racy, UNORDERED);
}

static void *set_late(void *unused)
{
    await(1);
    SET();
    pthread_exit(unused);
}

static void *join_another(void *thread)
{
    pthread_join(*(pthread_t *)thread, NULL);
    return NULL;
}

static void cancelled_join(void)
{
    pthread_t setter = start_thread(set_late, NULL), joiner = start_thread(join_another, &setter);
    CHECK(pthread_cancel(joiner) || pthread_join(joiner, NULL));
    reach(1);
    CHECK(pthread_join(setter, NULL));
    SET();
}

static pthread_key_t key;

static void set_in_last_round(void *round)
{
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(key, (char *)round + 1);
    else
        SET();
}

static void *arm_destructor(void *unused)
{
    SET();
    pthread_setspecific(key, (void *)1);
    return unused;
}

static void late_destructor(void)
{
    CHECK(pthread_key_create(&key, set_in_last_round));
    CHECK(pthread_join(start_thread(arm_destructor, NULL), NULL));
    SET();
}

enum { MANY = 1200, SMALL_STACK = 64 << 10 };
static cl_kernel copies[MANY];
static int gate[2];

static pthread_t start_small(void *(*body)(void *), void *argument, int detach_state)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SMALL_STACK);
    pthread_attr_setdetachstate(&attributes, detach_state);
    CHECK(pthread_create(&thread, &attributes, body, argument));
    pthread_attr_destroy(&attributes);
    return thread;
}

static void make_copies(void)
{
    cl_int status;
    for (size_t i = 0; i < MANY; i++) {
        copies[i] = clCloneKernel(kernel, &status);
        CHECK(status);
    }
}

static void *set_all_copies(void *unused)
{
    for (size_t i = 0; i < MANY; i++)
        CHECK(clSetKernelArg(copies[i], 0, sizeof one, &one) || clReleaseKernel(copies[i]));
    return unused;
}

static void *set_copy(void *copy)
{
    CHECK(clSetKernelArg(copy, 0, sizeof one, &one));
    return NULL;
}

static void *set_copy_among_all(void *copy)
{
    CHECK(clRetainKernel(copy) || clReleaseKernel(copy));
    atomic_fetch_add(&progress, 1);
    CHECK(read(gate[0], &(char){0}, 1) != 0);
    return set_copy(copy);
}

/* More threads are alive at once than a clock has slots. Their joiner makes no call, and still hands
 * on all that it has learnt. */
static void many_at_once(void)
{
    static pthread_t threads[MANY];
    make_copies();
    CHECK(pipe(gate));
    for (size_t i = 0; i < MANY; i++)
        threads[i] = start_small(set_copy_among_all, copies[i], PTHREAD_CREATE_JOINABLE);
    await(MANY);
    CHECK(close(gate[1]));
    for (size_t i = 0; i < MANY; i++)
        CHECK(pthread_join(threads[i], NULL));
    CHECK(pthread_join(start_thread(set_all_copies, NULL), NULL));
}

static void many_in_turn(void)
{
    make_copies();
    for (size_t i = 0; i < MANY; i++)
        CHECK(pthread_join(start_small(set_copy, copies[i], PTHREAD_CREATE_JOINABLE), NULL));
    set_all_copies(NULL);
}

static sem_t finished;

static void *set_copy_and_post(void *copy)
{
    set_copy(copy);
    sem_post(&finished);
    return NULL;
}

static void many_detached(void)
{
    make_copies();
    for (size_t i = 0; i < MANY; i++)
        start_small(set_copy_and_post, copies[i], PTHREAD_CREATE_DETACHED);
    for (size_t i = 0; i < MANY; i++)
        sem_wait(&finished);
    set_all_copies(NULL);
}

HAND_OVER(after_many, SET(); sem_post(&finished); (void)i, if (!i) sem_wait(&finished); SET())

static const struct scenario scenarios[] = {
    SCENARIO(join),           SCENARIO(join_try),       SCENARIO(join_timed),
    SCENARIO(join_clock),     SCENARIO(c11_thread),     SCENARIO(go_between),
    SCENARIO(cancelled_wait), SCENARIO(cancelled_join), SCENARIO(late_destructor),
    SCENARIO(many_in_turn),   SCENARIO(many_detached),  SCENARIO(many_at_once),
    SCENARIO(after_many),
};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    sem_init(&to_middle, 0, 0);
    sem_init(&from_middle, 0, 0);
    sem_init(&finished, 0, 0);
    return RUN_SCENARIOS(scenarios);
}
