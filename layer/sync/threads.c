#include "sync/threads.h"

#include "base/arena.h"
#include "base/hash.h"
#include "record/file.h"
#include "record/options.h"
#include "record/record.h"
#include "record/thread.h"

#include <clrace/naming.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BUCKET_BITS = 10 };

_Thread_local struct self self;
atomic_bool self_opencl_is_in_use;
atomic_uint threads_unbegun_drivers;
struct lender_class threads_lender_class;
void (*_Atomic threads_observer)(const struct host_thread *thread);

static struct arena arena = {.limit = SIZE_MAX};
static struct {
    struct spin lock;
    struct host_thread *buckets[1 << BUCKET_BITS];
} table;

static pthread_key_t end_key;
static enum { KEY_MISSING, KEY_READY, KEY_REFUSED } key_state;

static void lock_table(void)
{
    self_mute();
    spin_lock(&table.lock);
}

static void unlock_table(void)
{
    spin_unlock(&table.lock);
    self_unmute();
}

static void drop(struct host_thread *thread)
{
    if (--thread->references)
        return;
    thread_clock_free(thread->clock);
    if (thread->lender)
        threads_lender_class.free(thread->lender);
    arena_give(&arena, thread, sizeof *thread);
}

static struct host_thread **link_to(pthread_t id)
{
    struct host_thread **link = &table.buckets[spread(id, BUCKET_BITS)];
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

static void unlist(struct host_thread **link)
{
    struct host_thread *thread = *link;
    *link = thread->next;
    drop(thread);
}

static void list_in_front(struct host_thread *thread, pthread_t id)
{
    struct host_thread **bucket = &table.buckets[spread(id, BUCKET_BITS)];
    thread->was_listed = true;
    thread->id = id;
    thread->references++;
    thread->next = *bucket;
    *bucket = thread;
}

/* Only the thread itself is sure of its id, and so that earlier holders are gone for good. */
static void list(struct host_thread *thread, pthread_t id)
{
    for (struct host_thread **link; *(link = link_to(id));)
        unlist(link);
    list_in_front(thread, id);
}

static void withdraw(const struct host_thread *thread)
{
    struct host_thread **link = &table.buckets[spread(thread->id, BUCKET_BITS)];
    while (*link && *link != thread)
        link = &(*link)->next;
    if (*link)
        unlist(link);
}

/* A thread that no hook saw created is not told of its end. Its record is listed beside its id,
 * where the next such thread with that id finds and frees it. */
static pthread_t stray_id(void)
{
    return pthread_self() + 1;
}

/* The list's reference becomes the caller's. */
static void unlist_stray(void)
{
    struct host_thread **link = link_to(stray_id());
    if (*link)
        *link = (*link)->next;
}

struct host_thread *threads_self(void)
{
    if (self.thread)
        return self.thread;
    lock_table();
    /* A sanitizer's start routine or a signal handler can come here ahead of threads_begin, so the
     * record takes the id itself only when it is watched, lest it push out the real one. */
    self.thread = arena_take(&arena, sizeof *self.thread);
    if (self.thread) {
        list(self.thread, stray_id());
        self.thread->was_listed = false;
    }
    unlock_table();
    return self.thread;
}

struct thread_clock *self_make_clock(void)
{
    struct host_thread *thread = threads_self();
    if (!thread)
        return NULL;
    self_mute();
    if (!thread->clock)
        thread->clock = thread_clock_new();
    self_unmute();
    return self.clock = thread->clock;
}

/* Later destructors may still lock, and even call OpenCL, which brings this round again. */
static void end_thread(void *value)
{
    struct host_thread *thread = value;
    self_mute();
    if (thread->lender)
        threads_lender_class.end_thread(thread->lender);
    thread_clock_give_slots(thread->clock);
    if (thread->is_counted)
        file_count_threads(-1);
    thread->is_counted = thread->is_watched = false;
    lock_table();
    thread->kernel_id = 0;
    unlock_table();
    self_unmute();
}

bool threads_self_blocks(int signal)
{
    unsigned long mask = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof mask);
    return mask >> (signal - 1) & 1;
}

void threads_visit(void (*visit)(const struct host_thread *thread, void *context), void *context)
{
    lock_table();
    for (size_t i = 0; i < sizeof table.buckets / sizeof *table.buckets; i++)
        for (const struct host_thread *thread = table.buckets[i]; thread; thread = thread->next)
            if (thread->kernel_id)
                visit(thread, context);
    unlock_table();
}

static void watch(struct host_thread *thread)
{
    thread->blocks_faults = threads_self_blocks(SIGSEGV);
    thread->blocks_traps = threads_self_blocks(SIGTRAP);
    pid_t kernel_id = gettid();
    lock_table();
    thread->kernel_id = kernel_id;
    if (!thread->was_listed) {
        unlist_stray();
        list(thread, pthread_self());
        thread->references--;
    }
    if (key_state == KEY_MISSING)
        key_state = pthread_key_create(&end_key, end_thread) == 0 ? KEY_READY : KEY_REFUSED;
    bool has_key = key_state == KEY_READY;
    unlock_table();
    thread->is_watched = true;
    if (has_key)
        pthread_setspecific(end_key, thread);
}

void threads_watch_self(void)
{
    struct host_thread *thread = threads_self();
    if (thread && !thread->is_watched)
        watch(thread);
}

void threads_runs_program(void)
{
    threads_watch_self();
    struct host_thread *thread = self.thread;
    /* A pool that the driver happened to start may serve the program too. */
    if (thread && thread->is_drivers && self.clock == thread->clock) {
        lock_table();
        thread->is_drivers = false;
        unlock_table();
        self.muted--;
    }
    if (thread && thread->lineage && !thread->is_introduced && !this_thread.callback_depth) {
        thread->is_introduced = true;
        record_note(&(struct trace_record){.kind = TRACE_THREAD_BEGIN,
                                           .thread_begin = {thread->lineage, thread->created_ns}});
    }
}

void threads_set_up(void)
{
    struct host_thread *thread = gettid() == getpid() ? threads_self() : NULL;
    if (!thread)
        return;
    thread->is_counted = true;
    watch(thread);
}

struct host_thread *threads_prepare(void *routine, void *argument)
{
    if (options.disabled)
        return NULL;
    const struct thread_clock *creator = self_listening();
    bool is_drivers = self.muted > 0;
    self_mute();
    struct host_thread *thread = arena_take(&arena, sizeof *thread);
    if (thread) {
        thread->references = 2; /* for threads_created and threads_begin */
        thread->routine = routine;
        thread->argument = argument;
        thread->is_drivers = is_drivers;
        thread->is_counted = !is_drivers;
        threads_unbegun_drivers += is_drivers;
        if (!is_drivers && threads_self())
            thread->lineage = naming_lineage(self.thread->lineage, ++self.thread->children);
        thread->created_ns = self_opencl_is_in_use ? stopwatch_now_roughly() : 0;
        if (thread->is_counted)
            file_count_threads(1);
        thread->clock = creator ? thread_clock_new() : NULL;
        if (thread->clock)
            thread_clock_descend(thread->clock, creator);
    }
    self_unmute();
    return thread;
}

void threads_created(struct host_thread *thread, const pthread_t *id)
{
    lock_table();
    /* A thread that has listed itself may have ended and freed `*id` by now. Otherwise this is
     * only a guess for an early join, since creators of detached threads may share one variable. */
    if (id && !thread->was_listed)
        list_in_front(thread, *id);
    if (!id && thread->is_counted)
        file_count_threads(-1);
    threads_unbegun_drivers -= !id && thread->is_drivers;
    thread->references -= !id;
    drop(thread);
    unlock_table();
}

void threads_begin(struct host_thread *thread)
{
    lock_table();
    if (self.thread && !self.thread->was_listed) {
        unlist_stray();
        drop(self.thread);
    }
    withdraw(thread);
    list(thread, pthread_self());
    thread->references--;
    self.thread = thread;
    self.clock = thread->clock;
    unlock_table();
    self.muted += thread->is_drivers;
    watch(thread);
    threads_unbegun_drivers -= thread->is_drivers;
    if (threads_observer)
        threads_observer(thread);
}

struct join threads_begin_join(pthread_t id, bool waits)
{
    if (options.disabled)
        return (struct join){0};
    struct join join = {.is_idle = waits && !self.muted && self.thread && self.thread->is_counted};
    /* Before the real join, after which the id may be another thread's. */
    lock_table();
    join.thread = *link_to(id);
    if (join.thread)
        join.thread->references++;
    if (join.is_idle)
        file_count_threads(-1);
    unlock_table();
    return join;
}

void threads_end_join(struct join *join)
{
    if (join->is_idle)
        file_count_threads(1);
    struct host_thread *thread = join->thread;
    if (!thread)
        return;
    struct thread_clock *joiner = self_listening();
    lock_table();
    if (join->succeeded) {
        if (joiner && thread->clock)
            thread_clock_descend(joiner, thread->clock);
        struct host_thread **link = link_to(thread->id);
        if (*link == thread) {
            *link = thread->next;
            thread->references--;
        }
    }
    drop(thread);
    unlock_table();
}

void threads_after_fork(void)
{
    arena_restart(&arena);
    wipe(&table, sizeof table);
    threads_unbegun_drivers = 0;
    struct host_thread *thread = self.thread;
    thread_clock_after_fork(thread ? thread->clock : NULL);
    if (!thread)
        return;
    thread->was_listed = false;
    thread->references = thread->lineage = thread->children = 0;
    thread->is_counted = true;
    thread->kernel_id = gettid();
    list(thread, pthread_self());
}
