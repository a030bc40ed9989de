#include "record/thread.h"

#include "base/pages.h"
#include "record/log.h"

#include <limits.h>
#include <pthread.h>

_Thread_local struct thread_state this_thread;

static _Atomic uint32_t actor_count;
static pthread_key_t log_key;
static bool has_log_key;
static void (*end_log)(void);

uint32_t thread_become_actor(void)
{
    if (!this_thread.id)
        this_thread.id = (uint32_t)syscall(SYS_gettid);
    if (!this_thread.actor)
        this_thread.actor = ++actor_count;
    return this_thread.actor;
}

uint32_t thread_callback_actor(void)
{
    struct thread_log *log = log_get();
    if (!log || this_thread.callback_depth >= LOG_LEVELS)
        return ++actor_count;
    uint32_t *actor = &log->levels[this_thread.callback_depth].callback_actor;
    if (!*actor)
        *actor = ++actor_count;
    return *actor;
}

void log_clear(void)
{
    struct thread_log *log = this_thread.log;
    if (!log)
        return;
    for (uint32_t level = 0; level < log->levels_used; level++) {
        struct log_stream *stream = &log->levels[level].stream;
        pages_unmap(stream->encoder.chunk, stream->chunk_size);
        *stream = (struct log_stream){0};
    }
    pages_unmap(log->repeats.pages, log->repeats.size);
    pages_unmap(log->trails.pages, log->trails.size);
    log->repeats = log->trails = log->sets = (struct log_table){0};
    log->levels_used = 0;
}

/* The program's own destructors may call OpenCL, so this one asks to be run again after them. The
 * last round is left to the sanitizers, which tear the thread down in it. */
static void end_thread(void *value)
{
    struct thread_log *log = value;
    if (++log->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(log_key, log);
        return;
    }
    end_log();
    pages_unmap(log->sets.pages, log->sets.size);
    log_clear();
    this_thread.log = NULL;
    pages_unmap(log, sizeof *log);
}

void log_start(void (*end)(void))
{
    end_log = end;
    has_log_key = pthread_key_create(&log_key, end_thread) == 0;
}

struct thread_log *log_get(void)
{
    if (!this_thread.log) {
        this_thread.log = pages_map(sizeof *this_thread.log);
        if (this_thread.log && has_log_key)
            pthread_setspecific(log_key, this_thread.log);
    }
    return this_thread.log;
}
