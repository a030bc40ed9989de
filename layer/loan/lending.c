#include "loan/lending.h"

#include "base/hash.h"
#include "loan/backing.h"
#include "loan/lender.h"
#include "objects/kernels.h"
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
    const struct order_call *call;
    const struct trace_record *record;
    struct loan *loans;
};

static void close_loan(struct dependant *dependant)
{
    ledger_close(loan_of(dependant));
}

static void look_and_free(struct dependant *dependant)
{
    loans_look_and_free(loan_of(dependant));
}

static const struct dependant_class loan_class = {close_loan, look_and_free};

void lending_start(void)
{
    lender_start();
}

static bool lends_regions(const struct trace_enqueue *enqueue)
{
    return !enqueue->command_buffer &&
           (enqueue->command == TRACE_TRANSFER || enqueue->command == TRACE_NATIVE_KERNEL);
}

/* A command is about to write here, so no later change would prove anything. */
static bool stop_sampling(const struct area *area, struct lender *looker)
{
    bool has_stopped = false;
    for (struct loan *loan; (loan = ledger_find(LOAN_SAMPLED, area->start, area_end(area)));) {
        loan_look(loan, looker);
        ledger_stop_sampling(loan);
        has_stopped = true;
    }
    return has_stopped;
}

static __attribute__((noinline)) void look_before_command(struct trace_record *record)
{
    const struct trace_enqueue *enqueue = &record->enqueue;
    /* Even a map for reading may rewrite the host bytes. */
    bool maps = enqueue->command == TRACE_MAP;
    if (!maps && !lends_regions(enqueue))
        return;
    struct lender *lender = lender_self();
    bool has_looked = false;
    spin_lock(&order_lock);
    for (size_t i = 0; i < enqueue->region_count; i++) {
        struct area area;
        if ((maps || enqueue->regions[i].writes) && backing_locate(&enqueue->regions[i], &area))
            has_looked |= stop_sampling(&area, lender);
    }
    spin_unlock(&order_lock);
    if (has_looked)
        record->entry_ns = thread_stamp();
}

static void add_allocation(uint64_t address, const struct trace_allocation *allocation)
{
    backing_add_block(DRIVER_SHARED, address, allocation->size);
    if (allocation->kind == TRACE_SVM_COARSE || allocation->kind == TRACE_USM_DEVICE)
        backing_add_block(DRIVER_DEVICES, address, allocation->size);
}

static void remove_allocation(uint64_t address)
{
    backing_remove_block(DRIVER_SHARED, address);
    backing_remove_block(DRIVER_DEVICES, address);
}

/* Before the driver can hand the address out again. */
static __attribute__((noinline)) void forget_allocation(uint64_t address)
{
    spin_lock(&order_lock);
    remove_allocation(address);
    spin_unlock(&order_lock);
}

void lending_before_driver(struct trace_record *record)
{
    if (record->kind == TRACE_ENQUEUE && ledger_open_loans)
        look_before_command(record);
    if (record->kind == TRACE_RELEASE && record->reference.object.type == TRACE_OBJECT_ALLOCATION)
        forget_allocation(record->reference.object.address);
}

static bool is_twin(const struct dependant *dependant, const void *context)
{
    const struct loan *loan = context, *other = loan_of(dependant);
    return dependant->class == &loan_class && other->changes == loan->changes &&
           other->range.start == loan->range.start && other->range.end == loan->range.end;
}

static void draft_loan(struct draft *draft, const struct trace_region *region, bool is_sampled,
                       _Atomic uint8_t *changes)
{
    const struct trace_record *record = draft->record;
    struct area area;
    if (!backing_locate(region, &area))
        return;
    if (region->writes)
        stop_sampling(&area, NULL);
    if (record->enqueue.blocking)
        return;
    struct loan *loan = arena_take(&ledger_arena, sizeof *loan);
    if (!loan) {
        file_count_unwatched_loan();
        return;
    }
    loan->range.start = area.start;
    loan->range.end = area_end(&area);
    loan->kind = region->writes ? LOAN_WRITTEN : is_sampled ? LOAN_SAMPLED : LOAN_UNSAMPLED;
    loan->actor = record->actor;
    loan->enqueue_ns = record->entry_ns;
    loan->changes = changes;
    loan->area = area;
    /* Of a whole object, only the analyzer knows what a kernel does, and a migration does nothing.
     */
    loan->wants_guard = custody_is_on && (region->space != TRACE_IN_OBJECT ||
                                          record->enqueue.command == TRACE_LAUNCH);
    loan->forbids_loads = region->writes && region->space != TRACE_IN_OBJECT;
    /* A loop of launches would otherwise pay for the same checksum each time. */
    if (record->enqueue.command == TRACE_LAUNCH && order_has_twin(draft->call, is_twin, loan)) {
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
    /* Between an object and its own array, only the pointer's side says what the host may do. */
    struct loan *first = draft->loans, *second = first ? first->next : NULL;
    if (second && enqueue->region_count == 2 && first->range.start == second->range.start)
        (enqueue->regions[1].space == TRACE_IN_POINTER ? second : first)->wants_guard = false;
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
        remove_allocation(enqueue->regions[i].base);
}

/* Lets go of the ledger's lock while it reads the memory. */
static void watch_loans(const struct draft *draft, struct custody_call *custody)
{
    struct loan *loans = draft->loans;
    for (struct loan *loan = loans; loan; loan = loan->next)
        if (loan->kind == LOAN_SAMPLED &&
            ledger_find(LOAN_WRITTEN, loan->range.start, loan->range.end))
            loan->kind = LOAN_UNSAMPLED;
    spin_unlock(&order_lock);
    struct lender *lender = lender_self();
    for (struct loan *loan = loans; loan; loan = loan->next) {
        if (lender)
            lender_note_address(lender, loan->range.start);
        if (loan->wants_guard)
            loan->guard = custody_lend(custody, draft->record, &loan->area, loan->forbids_loads);
        if (loan->kind == LOAN_SAMPLED &&
            !(lender && sample_take(&loan->sample, &loan->area, &lender->room))) {
            loan->kind = LOAN_UNSAMPLED;
            file_count_unwatched_loan();
        }
    }
    spin_lock(&order_lock);
}

static __attribute__((noinline)) void follow_enqueue(struct order_call *call,
                                                     struct custody_call *custody,
                                                     const struct trace_record *record,
                                                     struct live_kernel *kernel)
{
    const struct trace_enqueue *enqueue = &record->enqueue;
    struct draft draft = {.call = call, .record = record};
    spin_lock(&order_lock);
    follow_driver_memory(enqueue);
    if (lends_regions(enqueue))
        draft_regions(&draft, enqueue);
    else if (kernel && backing_has_objects)
        draft_arguments(&draft, kernel);
    if (draft.loans)
        watch_loans(&draft, custody);
    for (struct loan *loan; (loan = draft.loans);) {
        draft.loans = loan->next;
        loan->next = NULL;
        loan->dependant.class = &loan_class;
        ledger_open(loan);
        order_depend(call, &loan->dependant);
    }
    spin_unlock(&order_lock);
}

static __attribute__((noinline)) void follow_creation(const struct trace_create *create)
{
    spin_lock(&order_lock);
    if (create->object.type == TRACE_OBJECT_MEMORY)
        backing_add_object(create->object.address, &create->memory);
    else if (create->object.type == TRACE_OBJECT_ALLOCATION)
        add_allocation(create->object.address, &create->allocation);
    spin_unlock(&order_lock);
}

/* Keeps the commands of a program that lends nothing away from the lock. */
static bool enqueue_matters(const struct trace_enqueue *enqueue)
{
    if (backing_has_objects || enqueue->command == TRACE_MAP || enqueue->command == TRACE_UNMAP ||
        enqueue->command == TRACE_FREE)
        return true;
    for (size_t i = 0; i < enqueue->region_count; i++)
        if (enqueue->regions[i].space == TRACE_IN_POINTER)
            return !enqueue->blocking || ledger_open_loans;
    return false;
}

void lending_after_driver(struct order_call *call, struct custody_call *custody,
                          const struct trace_record *record, struct live_kernel *kernel)
{
    struct lender *lender = self.thread ? self.thread->lender : NULL;
    if (lender && lender->lowest_lent)
        lender_check_stack(lender);
    if (record->status != CL_SUCCESS)
        return;
    if (call->queue && enqueue_matters(&record->enqueue))
        follow_enqueue(call, custody, record, kernel);
    else if (record->kind == TRACE_CREATE)
        follow_creation(&record->create);
}

void lending_before_callback(const struct trace_callback *callback)
{
    if (!ledger_open_loans || callback->kind != TRACE_ON_DESTRUCTION ||
        callback->object.type != TRACE_OBJECT_MEMORY)
        return;
    struct loan *closed = NULL;
    spin_lock(&order_lock);
    const struct backing *object = backing_find(callback->object.address);
    if (object && !object->is_view)
        ledger_close_range(object->start, object->start + object->size, &closed);
    spin_unlock(&order_lock);
    loans_look_and_free(closed);
}

void lending_before_free(enum trace_loan_fate fate, uint64_t address, uint64_t size)
{
    struct loan *closed = NULL;
    self_mute();
    spin_lock(&order_lock);
    ledger_close_range(address, address + size, &closed);
    spin_unlock(&order_lock);
    if (closed)
        loans_report_and_free(closed, fate, stack_capture(), address, size);
    self_unmute();
}

void lending_after_fork(void)
{
    ledger_after_fork();
    backing_after_fork();
    lender_after_fork();
}
