#include "loan/custody.h"

#include "base/hash.h"
#include "loan/backing.h"
#include "loan/guard/claims.h"
#include "loan/guard/escort.h"
#include "loan/guard/markers.h"
#include "loan/guard/raising.h"
#include "loan/guard/signals.h"
#include "loan/lender.h"
#include "loan/ownership.h"
#include "loan/views.h"
#include "record/options.h"
#include "record/record.h"
#include "record/thread.h"
#include "sync/threads.h"

#include <errno.h>

bool custody_is_on;

/* A guard that lasts longer than a command must be lifted when its memory is freed. */
static bool follows_ownership;
/* Commands may end in ways that the order does not follow, so any wait lifts the loans' guards. */
static atomic_bool order_is_partial;

void custody_start(bool sees_frees)
{
    if (options.level == LEVEL_FAST || !record_is_on())
        return;
    follows_ownership = sees_frees;
    claims_start();
    raising_start();
    custody_is_on = true;
}

static bool concerns_memory(enum trace_object type)
{
    return type == TRACE_OBJECT_MEMORY || type == TRACE_OBJECT_ALLOCATION ||
           type == TRACE_OBJECT_QUEUE || type == TRACE_OBJECT_CONTEXT;
}

/* Whether the driver may touch the program's memory, or its own, in the call or because of it. */
static bool disturbs(const struct trace_record *record)
{
    switch (record->kind) {
    case TRACE_ENQUEUE:
        return !record->enqueue.command_buffer;
    case TRACE_CREATE:
        return concerns_memory(record->create.object.type);
    case TRACE_RELEASE:
        return concerns_memory(record->reference.object.type);
    case TRACE_SET_USER_EVENT:
    case TRACE_UNMODELLED:
        return true;
    default:
        return false;
    }
}

static bool has_waited(const struct trace_record *record)
{
    return record->kind == TRACE_FINISH || record->kind == TRACE_WAIT ||
           (record->kind == TRACE_POLL && record->event_status.status <= CL_COMPLETE) ||
           (record->kind == TRACE_ENQUEUE && record->enqueue.blocking);
}

/* Some thread may learn that commands have ended, and nothing says which. */
static void lift_pending_guards(void)
{
    if (!guard_count)
        return;
    guards_lock();
    for (size_t i = guard_count; i-- > 0;) {
        if (guards[i].custody == TRACE_LENT || guards[i].custody == TRACE_MAP_PENDING) {
            guard_count_gap(&guards[i], FORMAT_LIFTED_EARLY);
            guards_remove(&guards[i]);
        }
    }
    guards_unlock();
}

/* Through such memory a kernel can tell the host that earlier commands have ended. */
static bool can_signal_host(struct live_kernel *kernel)
{
    bool can_signal = false;
    spin_lock(&order_lock);
    spin_lock(&kernel->lock);
    for (uint32_t i = 0; i < kernel->argument_capacity && !can_signal; i++) {
        struct value value = kernel->arguments[i].value;
        can_signal = value.word &&
                     value.layout == value_layout(sizeof(void *), TRACE_ARG_POINTER) &&
                     !backing_find_block(DRIVER_DEVICES, value.word);
    }
    spin_unlock(&kernel->lock);
    spin_unlock(&order_lock);
    return can_signal;
}

static void prepare_command(struct custody_call *call, const struct trace_record *record,
                            struct live_kernel *kernel)
{
    const struct trace_enqueue *enqueue = &record->enqueue;
    if (enqueue->command == TRACE_WAIT_SEMAPHORES || !enqueue->queue)
        order_is_partial = true;
    if (kernel && guard_count && can_signal_host(kernel)) {
        lift_pending_guards();
        quiet_expect_host();
    }
    if (!follows_ownership) {
        if (enqueue->command == TRACE_MAP ||
            (kernel && (backing_has_objects || backing_has_device_blocks)))
            file_count_unguarded(FORMAT_TOO_MANY);
        return;
    }
    if (kernel && (backing_has_objects || backing_has_device_blocks))
        ownership_before_launch(record, kernel);
    if (enqueue->command == TRACE_UNMAP)
        call->unmap_guard = ownership_before_unmap(record);
    for (size_t i = 0; enqueue->command == TRACE_FREE && i < enqueue->region_count; i++)
        ownership_before_release(
            (struct trace_handle){TRACE_OBJECT_ALLOCATION, enqueue->regions[i].base});
}

void custody_before_driver(struct custody_call *call, struct trace_record *record,
                           struct live_kernel *kernel)
{
    int saved_errno = errno;
    *call = (struct custody_call){.has_suspended = disturbs(record)};
    escort_pause();
    if (call->has_suspended)
        raising_suspend();
    if (record->entry_ns != this_thread.latest_ns)
        record->entry_ns = thread_stamp();
    quiet_before_call(&call->quiet, record);
    if (call->has_suspended && record->kind == TRACE_ENQUEUE)
        prepare_command(call, record, kernel);
    if (call->has_suspended && record->kind == TRACE_RELEASE && guard_count)
        ownership_before_release(record->reference.object);
    /* It may map memory, or wait. */
    if (record->kind == TRACE_UNMODELLED) {
        order_is_partial = true;
        guards_forget(0, INT64_MAX);
    }
    errno = saved_errno;
}

void custody_before_submit(struct custody_call *call, struct submission *submission,
                           const struct live_kernel *kernel)
{
    enum { KERNEL_BITS = 10 };
    static atomic_bool was_launched[1 << KERNEL_BITS];
    if (!kernel || call->quiet.gate || !quiet_has_only_processors())
        return;
    atomic_bool *flag = &was_launched[spread(kernel->name_hash, KERNEL_BITS)];
    if (*flag)
        return;
    *flag = submission->wants_event = true;
    call->first_launch = submission;
}

static bool is_allowed(struct custody_call *call, const struct trace_record *record, uint64_t size)
{
    if (!call->has_asked)
        call->allowance = budget_ask(record->stack, size);
    call->has_asked = true;
    return call->allowance.is_granted;
}

uint64_t custody_lend(struct custody_call *call, const struct trace_record *record,
                      const struct area *area, bool forbids_loads)
{
    if (!is_allowed(call, record, area->size)) {
        file_count_unguarded(FORMAT_OVER_BUDGET);
        return 0;
    }
    int saved_errno = errno;
    if (record->enqueue.command == TRACE_TRANSFER)
        call->moved_size = area->size;
    struct guard guard = {*area,
                          TRACE_LENT,
                          forbids_loads,
                          .actor = record->actor,
                          .enqueue_ns = record->entry_ns,
                          .is_wrapped = record->enqueue.command == TRACE_LAUNCH};
    lender_place_guard(&guard);
    guards_lock();
    uint64_t serial = guards_add(&guard);
    guards_unlock();
    errno = saved_errno;
    return serial;
}

void custody_after_driver(struct custody_call *call, struct order_call *order,
                          const struct trace_record *record)
{
    int saved_errno = errno;
    quiet_after_call(&call->quiet, record);
    if (call->first_launch && call->first_launch->event)
        markers_follow_first_launch(call->first_launch->event);
    if (record->status != CL_SUCCESS && call->unmap_guard)
        guards_end(call->unmap_guard);
    if (record->status == CL_SUCCESS && follows_ownership) {
        if (record->kind == TRACE_CREATE)
            ownership_after_creation(record);
        else if (order->queue && record->enqueue.command == TRACE_MAP)
            ownership_after_map(record, order);
        else if (order->queue && record->enqueue.command == TRACE_TRANSFER)
            ownership_after_transfer(record);
    }
    errno = saved_errno;
}

static bool ends_unknown_commands(const struct trace_record *record)
{
    if (record->kind == TRACE_RELEASE)
        return record->reference.blocking;
    return has_waited(record) && (order_is_partial || record->status != CL_SUCCESS);
}

void custody_end_call(struct custody_call *call, const struct trace_record *record)
{
    int saved_errno = errno;
    if (ends_unknown_commands(record))
        lift_pending_guards();
    if (call->has_suspended)
        raising_resume();
    if (has_waited(record))
        quiet_after_wait();
    bool may_raise =
        (call->has_suspended || has_waited(record)) && record->kind != TRACE_UNMODELLED;
    uint64_t due = may_raise && guard_count && record_is_on() ? raising_due() : 0;
    /* A callback that waited could hold up the very commands that it waits for. */
    if (due && is_allowed(call, record, due))
        raising_raise(this_thread.callback_depth == 0, call->moved_size);
    else if (due)
        raising_skip();
    struct lender *lender = guard_count && !this_thread.callback_depth ? lender_self() : NULL;
    if (lender)
        escort_resume(lender->stack_start, lender->stack_end, call->allowance.is_repeat);
    else
        escort_end();
    if (guard_count)
        raising_end_call();
    if (call->has_asked)
        budget_settle(call->allowance);
    errno = saved_errno;
}

bool custody_before_callback(const struct trace_callback *callback)
{
    int saved_errno = errno;
    bool follows_unknown_commands = callback->kind == TRACE_AS_COMMAND ||
                                    callback->kind == TRACE_ON_DESTRUCTION ||
                                    (callback->kind == TRACE_ON_EVENT && order_is_partial);
    if (follows_unknown_commands)
        lift_pending_guards();
    quiet_count_callbacks(1);
    if (guard_count)
        raising_before_callback();
    bool is_deaf = threads_self_blocks(SIGSEGV);
    if (is_deaf)
        raising_suspend();
    errno = saved_errno;
    return is_deaf;
}

void custody_after_callback(bool has_suspended)
{
    quiet_count_callbacks(-1);
    if (has_suspended)
        raising_resume();
}

void custody_after_fork(void)
{
    guards_after_fork();
    escort_after_fork();
    raising_after_fork();
    quiet_after_fork();
    signals_after_fork();
    views_after_fork();
}
