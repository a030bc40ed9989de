#include "calls/callback.h"

#include "base/arena.h"
#include "record/thread.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { QUARANTINE_SIZE = 256 };

struct closure {
    void *function, *user_data;
    uint64_t id;
    enum trace_object type;
    atomic_bool is_retired;
    struct closure *next;
};

/* One run of a callback. Its end is recorded when it goes out of scope. */
struct run {
    struct trace_record record;
    struct observed_callback observed;
    struct closure *closure; /* to retire afterwards, or NULL */
    uint32_t outer_actor, outer_run;
    bool outer_in_call;
};

#define RUN(closure, ...)                             \
    struct run run __attribute__((cleanup(run_end))); \
    run_begin(&run, closure, (struct trace_callback){__VA_ARGS__})

uint64_t callback_new_id(void)
{
    static BUSY _Atomic uint64_t last_id;
    return ++last_id;
}

static struct closure *new_closure(void *function, void *user_data)
{
    int saved_errno = errno;
    struct closure *closure = function ? calloc(1, sizeof *closure) : NULL;
    errno = saved_errno;
    if (closure) {
        closure->function = function;
        closure->user_data = user_data;
    } else if (function) {
        record_give_up("there is no memory to wrap a callback");
    }
    return closure;
}

struct closure *closure_once(void *function, void *user_data, enum trace_object type)
{
    struct closure *closure = new_closure(function, user_data);
    if (closure) {
        closure->id = callback_new_id();
        closure->type = type;
    }
    return closure;
}

/* Nothing says when the driver is done with these, so equal ones are shared and none is freed. */
struct closure *closure_lasting(const struct call *call, void *function, void *user_data)
{
    static struct closure *_Atomic all;
    struct closure *closure = function ? all : NULL;
    while (closure && (closure->function != function || closure->user_data != user_data))
        closure = closure->next;
    if (!closure && (closure = new_closure(function, user_data))) {
        closure->next = all;
        while (!atomic_compare_exchange_weak(&all, &closure->next, closure))
            continue;
    }
    if (closure)
        observers_release_to_callback(closure, call->record.entry_ns);
    return closure;
}

uint64_t closure_id(const struct closure *closure)
{
    return closure ? closure->id : 0;
}

/* Freed only later, so that a driver which runs a callback twice does not crash the program. */
static void retire(struct closure *closure)
{
    static struct closure *_Atomic quarantine[QUARANTINE_SIZE];
    if (!closure || atomic_exchange(&closure->is_retired, true))
        return;
    static BUSY atomic_uint retired_count;
    int saved_errno = errno;
    free(atomic_exchange(&quarantine[retired_count++ % QUARANTINE_SIZE], closure));
    errno = saved_errno;
}

cl_int closure_settle(struct closure *closure, cl_int status)
{
    if (status != CL_SUCCESS)
        retire(closure);
    return status;
}

static void run_begin(struct run *run, struct closure *closure, struct trace_callback callback)
{
    run->closure = closure;
    run->outer_actor = this_thread.actor;
    run->outer_run = this_thread.callback_run;
    run->outer_in_call = this_thread.in_call;
    this_thread.in_call = true;
    this_thread.callback_depth++;
    this_thread.callback_run = ++this_thread.callback_runs;
    this_thread.actor = thread_callback_actor();
    uint32_t actor = thread_actor();
    run->record = (struct trace_record){.kind = TRACE_CALLBACK,
                                        .function = "",
                                        .actor = actor,
                                        .thread = this_thread.id,
                                        .callback = callback};
    observers_callback_enter(&run->observed, &run->record);
    run->record.entry_ns = thread_stamp();
    record_entry(&run->record, FUNCTION_NONE);
    observers_leave(run->record.entry_ns);
    this_thread.in_call = false;
}

static void run_end(struct run *run)
{
    this_thread.in_call = true;
    observers_enter();
    run->record.return_ns = thread_stamp();
    record_return(&run->record, FORMAT_RETURN);
    retire(run->closure);
    observers_callback_leave(&run->observed);
    this_thread.callback_depth--;
    this_thread.actor = run->outer_actor;
    this_thread.callback_run = run->outer_run;
    this_thread.in_call = run->outer_in_call;
}

void run_event_callback(cl_event event, cl_int status, void *closure)
{
    struct closure *self = closure;
    RUN(self, self->id, TRACE_ON_EVENT, {TRACE_OBJECT_EVENT, word(event)}, status);
    ((__typeof__(run_event_callback) *)self->function)(event, status, self->user_data);
}

void run_destructor(void *object, void *closure)
{
    struct closure *self = closure;
    RUN(self, self->id, TRACE_ON_DESTRUCTION, {self->type, word(object)}, 0);
    ((__typeof__(run_destructor) *)self->function)(object, self->user_data);
}

void run_free_function(cl_command_queue queue, cl_uint count, void **pointers, void *closure)
{
    struct closure *self = closure;
    RUN(self, self->id, TRACE_AS_COMMAND, {TRACE_OBJECT_QUEUE, word(queue)}, 0);
    ((__typeof__(run_free_function) *)self->function)(queue, count, pointers, self->user_data);
}

void run_build_callback(cl_program program, void *closure)
{
    const struct closure *self = closure;
    RUN(NULL, 0, TRACE_ON_BUILD, {TRACE_OBJECT_PROGRAM, word(program)}, 0);
    observers_acquire_in_callback(self);
    ((__typeof__(run_build_callback) *)self->function)(program, self->user_data);
}

/* Like a build callback, it has no registration and follows the call that it was given to. */
void run_context_callback(const char *message, const void *details, size_t size, void *closure)
{
    const struct closure *self = closure;
    RUN(NULL, 0, TRACE_ON_BUILD, {TRACE_OBJECT_CONTEXT, 0}, 0);
    observers_acquire_in_callback(self);
    ((__typeof__(run_context_callback) *)self->function)(message, details, size, self->user_data);
}

void run_native_kernel(void *prefix)
{
    union native_prefix *self = prefix;
    RUN(NULL, self->id, TRACE_AS_COMMAND, {TRACE_OBJECT_QUEUE, 0}, 0);
    self->function(self->has_arguments ? self + 1 : NULL);
}
