/* GLib's mutexes, conditions, queues and pools. */
#include "scenario.h"

#include <glib.h>

static GMutex mutexes[2];
static GRecMutex recursive[2];
static GAsyncQueue *messages[2];
static GCond condition;
static bool is_ready;

#define LOCKED(take)   \
    take(&mutexes[i]); \
    SET();             \
    g_mutex_unlock(&mutexes[i])
#define RECURSIVE                    \
    g_rec_mutex_lock(&recursive[i]); \
    SET();                           \
    g_rec_mutex_unlock(&recursive[i])
#define PUSH(push) \
    SET();         \
    push(messages[i], &kernel)
#define POP(pop, ...)                                  \
    if (racy)                                          \
        g_async_queue_push(messages[i], &kernel);      \
    CHECK(pop(messages[i], ##__VA_ARGS__) != &kernel); \
    SET()
#define UNLOCKED(calls)              \
    g_async_queue_lock(messages[i]); \
    calls;                           \
    g_async_queue_unlock(messages[i])

HAND_OVER(mutex, LOCKED(g_mutex_lock), LOCKED(g_mutex_lock))
HAND_OVER(mutex_try, LOCKED(g_mutex_lock), LOCKED(g_mutex_trylock))
HAND_OVER(recursive_mutex, RECURSIVE, RECURSIVE)
HAND_OVER(pop, PUSH(g_async_queue_push), POP(g_async_queue_pop))
HAND_OVER(pop_try, PUSH(g_async_queue_push_front), POP(g_async_queue_try_pop))
HAND_OVER(pop_timeout, PUSH(g_async_queue_push), POP(g_async_queue_timeout_pop, 600000000))
HAND_OVER(queue_lock, UNLOCKED(PUSH(g_async_queue_push_unlocked)), UNLOCKED(g_async_queue_try_pop_unlocked(messages[i]); SET()))

static gsize initialised;

HAND_OVER(
    once,
    if (g_once_init_enter(&initialised)) {
        if (!racy)
            SET();
        g_once_init_leave(&initialised, 1 + i);
        if (racy)
            SET();
    },
    (void)i;
    CHECK(g_once_init_enter(&initialised)); SET())

static void *wake(void *unused)
{
    g_mutex_lock(mutexes);
    is_ready = true;
    g_cond_signal(&condition);
    if (!racy)
        SET();
    g_mutex_unlock(mutexes);
    if (racy)
        SET();
    reach(1);
    return unused;
}

static void condition_wait(void)
{
    g_mutex_lock(mutexes);
    GThread *thread = g_thread_new("waker", wake, NULL);
    SET();
    while (!is_ready)
        g_cond_wait(&condition, mutexes);
    await(1);
    SET();
    g_mutex_unlock(mutexes);
    g_thread_join(thread);
    expect_if(racy, UNORDERED);
}

static void job(void *item, void *shared)
{
    CHECK(item != &kernel || shared != &queue);
    SET();
    reach(1);
}

static void pool(void)
{
    GThreadPool *workers = g_thread_pool_new(job, &queue, 1, true, NULL);
    SET();
    g_thread_pool_push(workers, &kernel, NULL);
    await(1);
    if (racy)
        SET();
    g_thread_pool_free(workers, false, true);
    SET();
    expect_if(racy, UNORDERED);
}

static const struct scenario scenarios[] = {
    SCENARIO(mutex),       SCENARIO(mutex_try),  SCENARIO(recursive_mutex), SCENARIO(pop),  SCENARIO(pop_try),
    SCENARIO(pop_timeout), SCENARIO(queue_lock), SCENARIO(condition_wait),  SCENARIO(pool), SCENARIO(once),
};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    messages[0] = g_async_queue_new();
    messages[1] = g_async_queue_new();
    return RUN_SCENARIOS(scenarios);
}
