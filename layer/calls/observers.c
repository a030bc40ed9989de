#include "calls/observers.h"

#include "base/next.h"
#include "force/force.h"
#include "live/finding.h"
#include "live/live.h"
#include "loan/backing.h"
#include "loan/free_hooks.h"
#include "loan/ledger.h"
#include "loan/lending.h"
#include "objects/kernels.h"
#include "record/options.h"
#include "record/record.h"
#include "stack/modules.h"
#include "stack/stack.h"
#include "sync/runtime.h"
#include "sync/sync.h"
#include "sync/threads.h"

#include <errno.h>

/* Order through OpenCL matters only where unordered calls are reported. */
static bool follows_horizon;

__attribute__((constructor)) static void load(void)
{
    int saved_errno = errno;
    spin_claim_process();
    next_find_all();
    runtime_set_up();
    threads_set_up();
    errno = saved_errno;
}

bool observers_has_hooks(void)
{
    return modules_precede_libc();
}

void observers_start(void)
{
    bool has_hooks = observers_has_hooks();
    follows_horizon = has_hooks && options.live != LIVE_OFF;
    stack_start();
    lending_start();
    force_start();
    live_can_judge_order = has_hooks;
    if (has_hooks)
        custody_start(memory_hooks_start());
    if (force_is_on)
        quiet_give_up();
    self_opencl_is_in_use = true;
}

void observers_after_fork(void)
{
    threads_after_fork();
    if (self_opencl_is_in_use) {
        sync_after_fork();
        kernels_after_fork();
        finding_after_fork();
        order_after_fork();
        force_after_fork();
        lending_after_fork();
        if (custody_is_on)
            custody_after_fork();
        capture_after_fork();
    }
    spin_claim_process();
}

__attribute__((cold, noinline)) static struct thread_clock *become_actor(void)
{
    threads_runs_program();
    struct thread_clock *clock = self_opencl_is_in_use ? self_clock() : NULL;
    if (clock && !clock->slot)
        thread_clock_take_slot(clock);
    return clock;
}

void observers_enter(void)
{
    self_mute();
    struct thread_clock *clock = self.clock;
    if (!clock || !clock->slot)
        clock = become_actor();
    if (!clock)
        return;
    sync_catch_up(clock, &sync_common_knowledge);
    if (clock->has_news)
        thread_clock_write_news(clock);
}

void observers_leave(uint64_t latest_ns)
{
    struct thread_clock *clock = self.clock;
    if (latest_ns && clock && clock->slot)
        thread_clock_advance(clock, latest_ns);
    self_unmute();
}

/* The kernel that the call changes or reads, or 0. */
static uint64_t kernel_of(const struct trace_record *record)
{
    switch (record->kind) {
    case TRACE_SET_EXEC_INFO:
        return record->set_exec_info.kernel;
    case TRACE_ENQUEUE:
        return record->enqueue.command == TRACE_LAUNCH ? record->enqueue.object : 0;
    case TRACE_CREATE:
        return record->create.object.type == TRACE_OBJECT_KERNEL ? record->create.kernel.original
                                                                 : 0;
    default:
        return 0;
    }
}

void observers_before_driver(struct observed_call *call, struct trace_record *record)
{
    const struct thread_clock *clock = self.clock;
    call->kernel = clock ? kernels_find(kernel_of(record)) : NULL;
    call->submission = NULL;
    if (custody_is_on)
        custody_before_driver(&call->custody, record, call->kernel);
    lending_before_driver(record);
    order_before_call(&call->order, record, follows_horizon ? clock : NULL);
    if (capture_is_on)
        capture_before_call(&call->capture, record);
    /* Before the driver can hand the address out again. */
    if (record->kind == TRACE_RELEASE && record->reference.object.type == TRACE_OBJECT_KERNEL)
        kernels_release(record->reference.object.address);
    if (clock && call->kernel)
        record->overlapped =
            live_begin_use(call->kernel, record->actor,
                           record->kind == TRACE_SET_EXEC_INFO ? USER_CHANGING : USER_READING,
                           (struct use){record->entry_ns, record->function, record->stack,
                                        record->thread, clock->slot, NO_ARGUMENT},
                           clock);
}

void observers_before_submit(struct observed_call *call, const struct trace_record *record,
                             struct submission *submission)
{
    call->submission = submission;
    if (custody_is_on)
        custody_before_submit(&call->custody, submission, call->kernel);
    if (capture_is_on)
        capture_before_submit(&call->capture, record, submission);
    if (force_is_on)
        force_before_submit(&call->forced, &record->enqueue, submission);
}

static void follow_kernel_life(const struct trace_record *record)
{
    if (record->kind == TRACE_CREATE && record->create.object.type == TRACE_OBJECT_KERNEL &&
        record->create.object.address)
        kernels_create(&record->create);
    if (record->kind == TRACE_RETAIN && record->reference.object.type == TRACE_OBJECT_KERNEL)
        kernels_retain(record->reference.object.address);
}

void observers_after_driver(struct observed_call *call, const struct trace_record *record)
{
    if (call->kernel && record->kind == TRACE_ENQUEUE && record->status == 0)
        live_end_launch(call->kernel, record->actor, self.clock);
    else if (call->kernel)
        live_end_use(call->kernel, record->actor);
    follow_kernel_life(record);
    if (capture_is_on)
        capture_after_call(&call->capture, record);
    if (record_is_on())
        lending_after_driver(&call->order, &call->custody, record, call->kernel);
    if (custody_is_on)
        custody_after_driver(&call->custody, &call->order, record);
    if (force_is_on)
        force_after_call(&call->forced, record, call->submission, &call->order);
    order_after_call(&call->order, record, follows_horizon ? self.clock : NULL);
    if (custody_is_on)
        custody_end_call(&call->custody, record);
}

bool observers_pass_bare_launch(void)
{
    return !(custody_is_on | capture_is_on | force_is_on) && !backing_has_objects &&
           !ledger_open_loans;
}

void observers_before_bare_launch(struct queue *queue, uint64_t entry_ns)
{
    if (follows_horizon && self.clock)
        horizon_before_bare_enqueue(self.clock, queue, entry_ns);
}

void observers_callback_enter(struct observed_callback *callback, const struct trace_record *record)
{
    callback->outer_muted = self.muted;
    self.muted = 1;
    struct thread_clock *outer = callback->outer = self_clock();
    if (outer && !outer->inner)
        outer->inner = thread_clock_new();
    if (outer && outer->inner) {
        threads_watch_self();
        self.clock = outer->inner;
        thread_clock_begin_callback(self.clock);
    }
    order_before_callback(&record->callback,
                          follows_horizon && self.clock != outer ? self.clock : NULL);
    if (record_is_on())
        lending_before_callback(&record->callback);
    callback->has_suspended_guards = custody_is_on && custody_before_callback(&record->callback);
}

void observers_callback_leave(struct observed_callback *callback)
{
    if (custody_is_on)
        custody_after_callback(callback->has_suspended_guards);
    self.clock = callback->outer;
    self.muted = callback->outer_muted;
}

void observers_release_to_callback(const void *key, uint64_t entry_ns)
{
    if (!self.clock)
        return;
    thread_clock_advance(self.clock, entry_ns);
    sync_write_cell(self.clock, sync_cell(key));
}

void observers_acquire_in_callback(const void *key)
{
    sync_acquire(key);
}
