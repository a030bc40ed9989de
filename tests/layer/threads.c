#include "faults.h"

#include <limits.h>
#include <pthread.h>

static void run_threads(void *(*body)(void *), void *argument, int count, size_t stack_size)
{
    pthread_t threads[16];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_size)
        REQUIRE(pthread_attr_setstacksize(&attributes, stack_size) == 0);
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], &attributes, body, argument) == 0);
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
    pthread_attr_destroy(&attributes);
}

static void *finish_once(void *rig)
{
    rig_finish(rig, 1);
    return NULL;
}

static int count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    int count = 0;
    for (int c; (c = fgetc(maps)) != EOF;)
        count += c == '\n';
    fclose(maps);
    return count;
}

static void short_lived(struct rig *rig)
{
    int before = count_mappings();
    for (int i = 0; i < 100; i++)
        run_threads(finish_once, rig, 10, 0);
    REQUIRE(count_mappings() - before < 100);
}

static void *finish_often(void *rig)
{
    rig_finish(rig, CALLS);
    return NULL;
}

static void concurrent(struct rig *rig)
{
    run_threads(finish_often, rig, 8, 0);
}

static void *run_workload(void *rig)
{
    *(struct rig *)rig = rig_open();
    return finish_often(rig);
}

static void small_stack(struct rig *rig)
{
    run_threads(run_workload, rig, 1, (size_t)PTHREAD_STACK_MIN);
}

static void finish_in_destructor(void *rig)
{
    rig_finish(rig, 1);
}

static void *leave_to_destructor(void *rig)
{
    pthread_key_t key;
    REQUIRE(pthread_key_create(&key, finish_in_destructor) == 0);
    REQUIRE(pthread_setspecific(key, rig) == 0);
    return finish_once(rig);
}

static void key_destructor(struct rig *rig)
{
    run_threads(leave_to_destructor, rig, 1, 0);
}

static void leave_thread(cl_event event, cl_int status, void *rig)
{
    (void)event, (void)status;
    pthread_exit(rig);
}

static void *exit_inside_call(void *rig)
{
    pthread_cleanup_push(finish_in_destructor, rig);
    rig_call_back(rig, leave_thread, rig);
    pthread_cleanup_pop(0);
    return NULL;
}

static void thread_exit(struct rig *rig)
{
    run_threads(exit_inside_call, rig, 1, 0);
}

/* The request stays pending, since the stand-in's clFinish is no cancellation point. */
static void *call_while_cancelled(void *rig)
{
    pthread_cancel(pthread_self());
    return finish_often(rig);
}

static void cancelled(struct rig *rig)
{
    run_threads(call_while_cancelled, rig, 1, 0);
}

static void nest(cl_event event, cl_int status, void *rig)
{
    (void)event, (void)status;
    static int depth;
    if (++depth < 100)
        rig_call_back(rig, nest, rig);
}

static void nested_callbacks(struct rig *rig)
{
    rig_call_back(rig, nest, rig);
}

const struct fault thread_faults[] = {
    {"short-lived", short_lived},           {"concurrent", concurrent},
    {"small-stack", small_stack},           {"key-destructor", key_destructor},
    {"thread-exit", thread_exit},           {"cancelled", cancelled},
    {"nested-callbacks", nested_callbacks}, {0}};
