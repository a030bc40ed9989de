#include "capture/capture.h"

#include "base/arena.h"
#include "base/hash.h"
#include "capture/acceptance.h"
#include "capture/choice.h"
#include "capture/copying.h"
#include "capture/store.h"
#include "objects/driver.h"
#include "objects/kernels.h"
#include "record/file.h"
#include "record/options.h"
#include "record/record.h"
#include "record/stopwatch.h"
#include "record/thread.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_BACKLOG_LIMIT = 16 << 20, PATIENCE_NS = 1000 * 1000 * 1000, NAP_NS = 5 * 1000 * 1000 };

bool capture_is_on;

/* Never held while the driver is called. */
static BUSY struct spin lock;
static uint64_t backlog_limit = FIRST_BACKLOG_LIMIT;
static uint64_t first_ahead_ns;
static pid_t process;

void capture_start(void)
{
    int saved_errno = errno;
    data_file_start();
    process = getpid();
    capture_is_on = options.level > LEVEL_FAST;
    errno = saved_errno;
}

void capture_after_fork(void)
{
    if (!capture_is_on)
        return;
    capture_is_on = false;
    first_ahead_ns = 0;
    leftovers_after_fork();
    inventory_after_fork();
    choice_after_fork();
    tickets_after_fork();
    store_after_fork();
    data_file_after_fork();
    spin_unlock(&lock);
}

__attribute__((destructor)) static void settle_at_exit(void)
{
    if (!capture_is_on || process != getpid() || atomic_exchange(&lock.held, true))
        return;
    tickets_settle();
    data_file_trim();
    spin_unlock(&lock);
}

/* Takes over a chain of leftovers. Gives the size of what is still pending. */
static uint64_t settle(struct leftover *leftovers)
{
    spin_lock(&lock);
    leftovers_add(leftovers);
    tickets_settle();
    uint64_t pending_size = tickets_pending_size();
    struct leftover *due = leftovers_take_due();
    spin_unlock(&lock);
    leftovers_dispose(due);
    return pending_size;
}

bool capture_postpones_free(void *free_block, cl_context context, void *block)
{
    if (!capture_is_on || !context)
        return false;
    spin_lock(&lock);
    struct leftover *leftover = tickets_name((uintptr_t)block) ? leftover_new() : NULL;
    spin_unlock(&lock);
    if (!leftover)
        return false;
    int saved_errno = errno;
    DRIVER(clRetainContext)(context);
    *leftover = (struct leftover){.free_block = free_block, .context = context, .block = block};
    settle(leftover);
    errno = saved_errno;
    return true;
}

bool capture_reads_any(struct trace_words blocks)
{
    bool reads_any = false;
    spin_lock(&lock);
    for (size_t i = 0; i < blocks.count && !reads_any; i++)
        reads_any = tickets_name(blocks.items[i]);
    spin_unlock(&lock);
    return reads_any;
}

static bool may_name_object(const struct value *value)
{
    return value_may_be_handle(*value) ||
           value->layout == value_layout(sizeof(void *), TRACE_ARG_POINTER);
}

static uint64_t signature_of(const struct live_kernel *kernel,
                             const struct trace_geometry *geometry)
{
    uint64_t signature = geometry->dimensions;
    for (uint32_t i = 0; i < kernel->argument_capacity; i++)
        signature =
            mix(signature, kernel->arguments[i].value.word + kernel->arguments[i].value.layout);
    for (uint32_t axis = 0; axis < geometry->dimensions; axis++)
        signature = mix(mix(mix(signature, geometry->offset[axis]), geometry->global[axis]),
                        geometry->local[axis]);
    return signature;
}

static void add_reach(struct ticket *ticket, const struct holding *holding)
{
    for (uint32_t i = 0; i < holding->word_count; i++)
        ticket_add(ticket, holding->words[i]);
    for (const struct holding *block = inventory_first_allocation();
         block && holding->indirect_kinds && !ticket->is_too_long; block = block->later)
        if (block->indirect_kinds & holding->indirect_kinds)
            ticket_add(ticket, block->subject.handle);
}

/* Gives what trace_enqueue.capture is to hold. `kernel` is NULL for a command buffer. */
static uint64_t plan(struct capture_call *call, const struct trace_record *record,
                     const struct holding *holding, const struct live_kernel *kernel)
{
    const struct trace_enqueue *enqueue = &record->enqueue;
    uint64_t queue = enqueue->queue ? enqueue->queue : holding->queue;
    if (!queue)
        return CAPTURE_UNSUPPORTED;
    bool has_budget = options.level == LEVEL_STANDARD;
    enum choice choice =
        has_budget
            ? choice_make(holding->code, kernel ? signature_of(kernel, &enqueue->geometry) : 0)
            : CHOICE_IF_POSSIBLE;
    if (choice == CHOICE_NO)
        return CAPTURE_NOT_CHOSEN;
    tickets_settle();
    struct ticket *ticket = ticket_new(queue);
    if (!ticket)
        return CAPTURE_NO_ROOM;
    ticket->has_several_queues = holding->has_several_queues;
    for (uint32_t i = 0; kernel && i < kernel->argument_capacity; i++)
        if (may_name_object(&kernel->arguments[i].value))
            ticket_add(ticket, kernel->arguments[i].value.word);
    add_reach(ticket, holding);
    enum capture_absence absence = CAPTURE_NO_ROOM;
    if (ticket->is_too_long) {
        absence = CAPTURE_UNSUPPORTED;
    } else if (has_budget &&
               !choice_afford(choice, ticket->size, data_file_size(), record->entry_ns)) {
        absence = choice == CHOICE_IF_POSSIBLE ? CAPTURE_OVER_BUDGET : CAPTURE_NOT_CHOSEN;
    } else if (ticket_issue(ticket)) {
        call->ticket = ticket;
        call->queue = (cl_command_queue)queue;
        return ticket->id;
    }
    ticket_drop(ticket);
    return absence;
}

static uint64_t plan_launch(struct capture_call *call, const struct trace_record *record)
{
    const struct holding *holding = inventory_find(TRACE_OBJECT_KERNEL, record->enqueue.object);
    struct live_kernel *kernel = kernels_find(record->enqueue.object);
    if (!holding || !kernel || !record->enqueue.geometry.dimensions)
        return CAPTURE_UNSUPPORTED;
    spin_lock(&kernel->lock);
    uint64_t capture = plan(call, record, holding, kernel);
    spin_unlock(&kernel->lock);
    return capture;
}

static uint64_t plan_run(struct capture_call *call, const struct trace_record *record)
{
    const struct holding *holding =
        inventory_find(TRACE_OBJECT_COMMAND_BUFFER, record->enqueue.object);
    if (!holding)
        return CAPTURE_UNSUPPORTED;
    return holding->code ? plan(call, record, holding, NULL) : CAPTURE_NOT_CHOSEN;
}

void capture_before_call(struct capture_call *call, struct trace_record *record)
{
    struct trace_enqueue *enqueue = &record->enqueue;
    *call = (struct capture_call){0};
    bool is_enqueued = record->kind == TRACE_ENQUEUE && !enqueue->command_buffer && record_is_on();
    bool launches = is_enqueued && enqueue->command == TRACE_LAUNCH;
    bool runs = is_enqueued && enqueue->command == TRACE_RUN_COMMAND_BUFFER;
    if (!launches && !runs && !inventory_changes_before(record))
        return;
    int saved_errno = errno;
    spin_lock(&lock);
    if (launches || runs)
        enqueue->capture = launches ? plan_launch(call, record) : plan_run(call, record);
    else
        inventory_before_call(record);
    spin_unlock(&lock);
    errno = saved_errno;
}

/* A device that is merely slow, or a driver that compiles, deserves more of it. */
static uint64_t patience_with_backlog(void)
{
    spin_lock(&lock);
    bool may_await_thread = inventory_has_unset_user_event() || this_thread.callback_depth;
    spin_unlock(&lock);
    return may_await_thread ? PATIENCE_NS : UINT64_C(10) * PATIENCE_NS;
}

/* A program that runs far ahead of its device would have every launch's copy on disk at once, equal
 * or not. The wait ends by itself, since those launches may be waiting for this very thread. */
static void await_backlog(const struct ticket *ticket)
{
    uint64_t pending_size = settle(NULL), since_ns = stopwatch_now();
    if (pending_size <= ticket->size + backlog_limit)
        return;
    DRIVER(clFlush)((cl_command_queue)ticket->queue);
    for (unsigned round = 0; pending_size > ticket->size + backlog_limit; round++) {
        spin_pause(round);
        uint64_t before = pending_size;
        if ((pending_size = settle(NULL)) < before)
            since_ns = stopwatch_now();
        else if (stopwatch_now() > since_ns + patience_with_backlog())
            backlog_limit = 2 * pending_size;
    }
}

static bool may_strand_copies(const struct trace_enqueue *enqueue)
{
    spin_lock(&lock);
    bool may_be_gated = enqueue->waits.count && inventory_has_unset_user_event();
    spin_unlock(&lock);
    return may_be_gated && enqueue->command == TRACE_LAUNCH && !acceptance_is_likely(enqueue);
}

void capture_before_submit(struct capture_call *call, const struct trace_record *record,
                           struct submission *submission)
{
    if (!call->ticket)
        return;
    int saved_errno = errno;
    if (options.level == LEVEL_FULL)
        await_backlog(call->ticket);
    call->events = copying_enqueue(call->ticket, &record->enqueue, submission,
                                   !may_strand_copies(&record->enqueue));
    errno = saved_errno;
}

/* The analysis begins to follow a run only when that has lasted a moment. */
static bool is_ahead_of_analysis(uint64_t time_ns)
{
    spin_lock(&lock);
    store_recycle();
    bool is_ahead = store_is_ahead(time_ns);
    if (is_ahead && !first_ahead_ns)
        first_ahead_ns = time_ns;
    bool may_begin = is_ahead && stopwatch_now() < first_ahead_ns + PATIENCE_NS;
    spin_unlock(&lock);
    return may_begin || (is_ahead && file_is_tailed());
}

/* Within a callback or another call, the analysis would in turn wait for this thread. It may also
 * need the data of a launch that the program has yet to flush. */
void capture_await_analysis(const struct capture_call *call, const struct trace_record *record)
{
    int saved_errno = errno;
    if (call->queue && record->status == CL_SUCCESS && !this_thread.level &&
        is_ahead_of_analysis(record->entry_ns)) {
        DRIVER(clFlush)(call->queue);
        __atomic_fetch_add(&data_file_header()->waiting_threads, 1, __ATOMIC_RELAXED);
        while (is_ahead_of_analysis(record->entry_ns))
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
        __atomic_fetch_sub(&data_file_header()->waiting_threads, 1, __ATOMIC_RELAXED);
    }
    errno = saved_errno;
}

/* A command buffer keeps the arguments that a kernel has when it is recorded. */
static void follow_recording(const struct trace_enqueue *enqueue)
{
    struct holding *buffer = inventory_find(TRACE_OBJECT_COMMAND_BUFFER, enqueue->command_buffer);
    for (size_t i = 0; buffer && i < enqueue->region_count; i++)
        if (!enqueue->regions[i].writes)
            inventory_add_word(buffer, enqueue->regions[i].base);
    const struct holding *holding = inventory_find(TRACE_OBJECT_KERNEL, enqueue->object);
    struct live_kernel *kernel = kernels_find(enqueue->object);
    if (!buffer || !holding || !kernel)
        return;
    buffer->code = mix(buffer->code, holding->code) | 1;
    buffer->indirect_kinds |= holding->indirect_kinds;
    for (uint32_t i = 0; i < holding->word_count; i++)
        inventory_add_word(buffer, holding->words[i]);
    spin_lock(&kernel->lock);
    for (uint32_t i = 0; i < kernel->argument_capacity; i++)
        if (may_name_object(&kernel->arguments[i].value))
            inventory_add_word(buffer, kernel->arguments[i].value.word);
    spin_unlock(&kernel->lock);
}

void capture_after_call(struct capture_call *call, const struct trace_record *record)
{
    int saved_errno = errno;
    bool is_command = record->kind == TRACE_ENQUEUE;
    bool is_recorded = is_command && record->enqueue.command_buffer;
    if (record->status == CL_SUCCESS && (is_recorded || inventory_changes_after(record))) {
        spin_lock(&lock);
        if (is_recorded)
            follow_recording(&record->enqueue);
        else
            inventory_after_success(record);
        spin_unlock(&lock);
    }
    bool may_have_waited = record->kind == TRACE_FINISH || record->kind == TRACE_WAIT ||
                           (is_command && record->enqueue.blocking);
    bool ends_context =
        record->kind == TRACE_RELEASE && record->reference.object.type == TRACE_OBJECT_CONTEXT;
    if (call->events || may_have_waited || ends_context || record->kind == TRACE_SET_USER_EVENT)
        settle(call->events);
    errno = saved_errno;
}
