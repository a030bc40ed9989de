#include "loan/lending.h"

#include "base/hash.h"
#include "loan/backing.h"
#include "loan/lender.h"
#include "objects/kernels.h"
#include "objects/order.h"
#include "record/file.h"
#include "record/thread.h"
#include "stack/stack.h"
#include "sync/threads.h"

/* Only the analyzer knows whether a kernel writes an argument. One whose bytes have changed this
 * often is taken for an output, or each launch would add a note to the trace. */
enum { ARGUMENT_BITS = 14, CHANGES_OF_AN_OUTPUT = 8 };
static _Atomic uint8_t argument_changes[1 << ARGUMENT_BITS];

/* The loans of one enqueue, before they are opened. */
struct draft {
    const struct trace_record *record;
    struct loan *loans;
};

static bool lends_regions(const struct trace_enqueue *enqueue)
{
    return !enqueue->command_buffer &&
           (enqueue->command == TRACE_TRANSFER || enqueue->command == TRACE_NATIVE_KERNEL);
}

/* A command is about to write here, so no later change would prove anything. */
static bool stop_sampling(const struct shape *shape, struct lender *looker)
{
    bool has_stopped = false;
    for (struct loan *loan; (loan = ledger_find(LOAN_SAMPLED, shape->start, shape_end(shape)));) {
        loan_look(loan, looker);
        ledger_stop_sampling(loan);
        has_stopped = true;
    }
    return has_stopped;
}

void lending_before_driver(struct observed_call *call, struct trace_record *record)
{
    call->mark = atomic_load_explicit(&pending_last_number, memory_order_relaxed);
    const struct trace_enqueue *enqueue = &record->enqueue;
    if (record->kind != TRACE_ENQUEUE || !ledger_open_loans)
        return;
    /* Even a map for reading may rewrite the host bytes. */
    bool maps = enqueue->command == TRACE_MAP;
    if (!maps && !lends_regions(enqueue))
        return;
    struct lender *lender = lender_self();
    bool has_looked = false;
    spin_lock(&ledger_lock);
    for (size_t i = 0; i < enqueue->region_count; i++) {
        struct shape shape;
        if ((maps || enqueue->regions[i].writes) && backing_locate(&enqueue->regions[i], &shape))
            has_looked |= stop_sampling(&shape, lender);
    }
    spin_unlock(&ledger_lock);
    if (has_looked)
        record->entry_ns = thread_stamp();
}

static void draft_loan(struct draft *draft, const struct trace_region *region, bool is_sampled,
                       _Atomic uint8_t *changes)
{
    const struct trace_record *record = draft->record;
    struct shape shape;
    if (!backing_locate(region, &shape))
        return;
    if (region->writes)
        stop_sampling(&shape, NULL);
    if (record->enqueue.blocking)
        return;
    struct loan *loan = arena_take(&ledger_arena, sizeof *loan);
    if (!loan) {
        file_count_unwatched_loan();
        return;
    }
    loan->range.start = shape.start;
    loan->range.end = shape_end(&shape);
    loan->kind = region->writes ? LOAN_WRITTEN : is_sampled ? LOAN_SAMPLED : LOAN_UNSAMPLED;
    loan->actor = record->actor;
    loan->enqueue_ns = record->entry_ns;
    loan->changes = changes;
    loan->shape = shape;
    /* A loop of launches would otherwise pay for the same checksum each time. */
    if (record->enqueue.command == TRACE_LAUNCH && pending_has_twin(record->enqueue.queue, loan)) {
        loans_free(loan);
        return;
    }
    loan->next = draft->loans;
    draft->loans = loan;
}

static void draft_arguments(struct draft *draft, struct live_kernel *kernel)
{
    spin_lock(&kernel->lock);
    for (uint32_t i = 0; i < kernel->argument_capacity; i++) {
        struct value value = kernel->arguments[i].value;
        const struct backing *object = value_may_be_handle(value) ? backing_find(value.word) : NULL;
        if (!object)
            continue;
        _Atomic uint8_t *changes = &argument_changes[spread(kernel->name_hash + i, ARGUMENT_BITS)];
        bool is_output =
            object->is_write_only || (!object->is_read_only && *changes >= CHANGES_OF_AN_OUTPUT);
        struct trace_region whole = {TRACE_IN_OBJECT, .writes = is_output, .base = value.word};
        draft_loan(draft, &whole, true, changes);
    }
    spin_unlock(&kernel->lock);
}

/* A driver may copy a whole object to the host when it migrates it or hands it to another API. */
static void draft_regions(struct draft *draft, const struct trace_enqueue *enqueue)
{
    for (size_t i = 0; i < enqueue->region_count; i++)
        draft_loan(draft, &enqueue->regions[i], enqueue->regions[i].space != TRACE_IN_OBJECT, NULL);
}

/* Mapped memory goes back to the driver, which may do as it likes with it. */
static void follow_driver_memory(const struct trace_enqueue *enqueue)
{
    if (enqueue->command == TRACE_MAP && enqueue->region_count &&
        enqueue->regions[0].space != TRACE_IN_POINTER)
        backing_add_block(DRIVER_MAPPED, enqueue->mapped_pointer, enqueue->mapped_size);
    if (enqueue->command == TRACE_UNMAP && enqueue->object) {
        struct loan *closed = NULL;
        uint64_t end = backing_remove_block(DRIVER_MAPPED, enqueue->mapped_pointer);
        if (!backing_find(enqueue->object))
            ledger_close_range(enqueue->mapped_pointer, end, &closed);
        loans_free(closed);
    }
    for (size_t i = 0; enqueue->command == TRACE_FREE && i < enqueue->region_count; i++)
        backing_remove_block(DRIVER_SHARED, enqueue->regions[i].base);
}

/* Lets go of the ledger's lock while it reads the memory. */
static void take_samples(struct loan *loans)
{
    for (struct loan *loan = loans; loan; loan = loan->next)
        if (loan->kind == LOAN_SAMPLED &&
            ledger_find(LOAN_WRITTEN, loan->range.start, loan->range.end))
            loan->kind = LOAN_UNSAMPLED;
    spin_unlock(&ledger_lock);
    struct lender *lender = lender_self();
    for (struct loan *loan = loans; loan; loan = loan->next) {
        if (lender)
            lender_note_address(lender, loan->range.start);
        if (loan->kind == LOAN_SAMPLED &&
            !(lender && sample_take(&loan->sample, &loan->shape, &lender->room))) {
            loan->kind = LOAN_UNSAMPLED;
            file_count_unwatched_loan();
        }
    }
    spin_lock(&ledger_lock);
}

static void follow_enqueue(const struct observed_call *call, const struct trace_record *record,
                           struct loan **closed)
{
    const struct trace_enqueue *enqueue = &record->enqueue;
    struct draft draft = {.record = record};
    follow_driver_memory(enqueue);
    if (lends_regions(enqueue))
        draft_regions(&draft, enqueue);
    else if (call->kernel && backing_has_objects)
        draft_arguments(&draft, call->kernel);
    if (draft.loans)
        take_samples(draft.loans);
    pending_add(enqueue, call->mark, draft.loans, closed);
}

static void follow_creation(const struct trace_create *create)
{
    uint64_t handle = create->object.address;
    switch (create->object.type) {
    case TRACE_OBJECT_QUEUE:
        pending_set_queue_order(handle,
                                create->queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        break;
    case TRACE_OBJECT_MEMORY:
        backing_add_object(handle, &create->memory);
        break;
    case TRACE_OBJECT_ALLOCATION:
        backing_add_block(DRIVER_SHARED, handle, create->allocation.size);
        break;
    case TRACE_OBJECT_EVENT:
        pending_forget_event(handle);
        break;
    default:
        break;
    }
}

static bool enqueue_matters(const struct trace_enqueue *enqueue)
{
    if (enqueue->command_buffer || !enqueue->queue)
        return false;
    if (pending_count || backing_has_objects || enqueue->command == TRACE_MAP ||
        enqueue->command == TRACE_UNMAP || enqueue->command == TRACE_FREE)
        return true;
    for (size_t i = 0; i < enqueue->region_count && !enqueue->blocking; i++)
        if (enqueue->regions[i].space == TRACE_IN_POINTER)
            return true;
    return false;
}

/* Keeps the calls of a program that lends nothing away from the lock. */
static bool call_matters(const struct trace_record *record)
{
    switch (record->kind) {
    case TRACE_ENQUEUE:
        return enqueue_matters(&record->enqueue);
    case TRACE_CREATE:
        return record->create.object.address != 0;
    case TRACE_SET_QUEUE_ORDER:
        return true;
    case TRACE_POLL:
        return record->event_status.status <= CL_COMPLETE && pending_count;
    case TRACE_FINISH:
    case TRACE_WAIT:
        return pending_count;
    default:
        return false;
    }
}

static void follow_call(const struct observed_call *call, const struct trace_record *record,
                        struct loan **closed)
{
    if (record->kind == TRACE_ENQUEUE)
        follow_enqueue(call, record, closed);
    else if (record->kind == TRACE_CREATE)
        follow_creation(&record->create);
    else if (record->kind == TRACE_SET_QUEUE_ORDER)
        pending_set_queue_order(record->set_queue_order.queue,
                                record->set_queue_order.out_of_order);
    else if (record->kind == TRACE_POLL)
        pending_finish_event(record->event_status.event, closed);
    else if (record->kind == TRACE_FINISH)
        pending_finish_queue(record->queue, call->mark, closed);
    for (size_t i = 0; record->kind == TRACE_WAIT && i < record->events.count; i++)
        pending_finish_event(record->events.items[i], closed);
}

void lending_after_driver(const struct observed_call *call, const struct trace_record *record)
{
    struct lender *lender = self.thread ? self.thread->lender : NULL;
    if (lender && lender->lowest_lent)
        lender_check_stack(lender);
    if (record->status != CL_SUCCESS || !call_matters(record))
        return;
    struct loan *closed = NULL;
    spin_lock(&ledger_lock);
    follow_call(call, record, &closed);
    spin_unlock(&ledger_lock);
    loans_look_and_free(closed);
}

void lending_before_release(struct trace_handle object)
{
    if (object.type != TRACE_OBJECT_ALLOCATION)
        return;
    spin_lock(&ledger_lock);
    backing_remove_block(DRIVER_SHARED, object.address);
    spin_unlock(&ledger_lock);
}

void lending_before_callback(const struct trace_callback *callback)
{
    if (!pending_count)
        return;
    struct loan *closed = NULL;
    spin_lock(&ledger_lock);
    if (callback->kind == TRACE_ON_EVENT && callback->status <= CL_COMPLETE)
        pending_finish_event(callback->object.address, &closed);
    const struct backing *object =
        callback->kind == TRACE_ON_DESTRUCTION && callback->object.type == TRACE_OBJECT_MEMORY
            ? backing_find(callback->object.address)
            : NULL;
    if (object && !object->is_view)
        ledger_close_range(object->start, object->start + object->size, &closed);
    spin_unlock(&ledger_lock);
    loans_look_and_free(closed);
}

void lending_before_free(enum trace_loan_fate fate, uint64_t address, uint64_t size)
{
    struct loan *closed = NULL;
    self_mute();
    spin_lock(&ledger_lock);
    ledger_close_range(address, address + size, &closed);
    spin_unlock(&ledger_lock);
    if (closed)
        loans_report_and_free(closed, fate, stack_capture(), address, size);
    self_unmute();
}

void lending_after_fork(void)
{
    ledger_after_fork();
    pending_after_fork();
    backing_after_fork();
    lender_after_fork();
}
