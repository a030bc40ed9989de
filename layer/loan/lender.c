#include "loan/lender.h"

#include "base/pages.h"
#include "loan/guard/escort.h"
#include "loan/guard/signals.h"
#include "record/options.h"
#include "record/record.h"
#include "record/thread.h"
#include "stack/unwind.h"
#include "sync/threads.h"

#include <errno.h>

enum { SIGNAL_STACK_SIZE = 256 << 10 };

static struct arena arena = {.limit = SIZE_MAX};

static void find_stack(struct lender *lender)
{
    int saved_errno = errno;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *start;
        size_t size;
        if (pthread_attr_getstack(&attributes, &start, &size) == 0) {
            lender->stack_start = (uintptr_t)start;
            lender->stack_end = lender->stack_start + size;
        }
        pthread_attr_destroy(&attributes);
    }
    errno = saved_errno;
}

struct lender *lender_self(void)
{
    struct host_thread *thread = threads_self();
    if (thread && !thread->lender) {
        thread->lender = arena_take(&arena, sizeof *thread->lender);
        if (thread->lender)
            find_stack(thread->lender);
    }
    return thread ? thread->lender : NULL;
}

void lender_after_fork(void)
{
    arena_restart(&arena);
}

static bool is_on_stack(const struct lender *lender, uint64_t address)
{
    return address >= lender->stack_start && address < lender->stack_end;
}

static struct walk walk_frames(size_t limit)
{
    struct walk walk = {.limit = limit};
    unwind_stack(&walk);
    return walk;
}

void lender_note_address(struct lender *lender, uint64_t address)
{
    if (!is_on_stack(lender, address) || (lender->lowest_lent && address >= lender->lowest_lent))
        return;
    /* Thread-local variables lie within the same bounds, but beyond the outermost frame. */
    struct walk walk = walk_frames(SIZE_MAX);
    if (!is_on_stack(lender, walk.first_sp) || address >= walk.farthest_sp)
        return;
    lender->lowest_lent = address;
    lender->outermost_sp = walk.farthest_sp;
}

/* If the frame returns too soon, new frames run into the protected pages, and the handler needs a
 * place of its own. */
static bool provide_signal_stack(struct lender *lender)
{
    stack_t current;
    if (!(options.guards & GUARD_PAGES) || sigaltstack(NULL, &current) != 0)
        return false;
    signals_use_alternate_stacks();
    if (!(current.ss_flags & SS_DISABLE))
        return true;
    if (!lender->signal_stack)
        lender->signal_stack = pages_map(SIGNAL_STACK_SIZE);
    stack_t own = {.ss_sp = lender->signal_stack, .ss_size = SIGNAL_STACK_SIZE};
    return own.ss_sp && sigaltstack(&own, NULL) == 0;
}

void lender_place_guard(struct guard *guard)
{
    struct lender *lender = lender_self();
    if (!lender || !is_on_stack(lender, guard->area.start))
        return;
    guard->frame = unwind_mark_frame(guard->area.start, WALK_FROM_CALLER);
    guard->stack_thread = this_thread.id;
    guard->has_signal_stack = guard->custody == TRACE_LENT && protection_reach(&guard->area) &&
                              provide_signal_stack(lender);
}

static void report_below(struct lender *lender, uint64_t sp)
{
    struct loan *closed = NULL;
    spin_lock(&order_lock);
    ledger_close_range(lender->lowest_lent, sp, &closed);
    bool lends_more = false;
    for (enum loan_kind kind = 0; kind < LOAN_KINDS; kind++)
        lends_more |= ledger_find(kind, sp, lender->outermost_sp) != NULL;
    spin_unlock(&order_lock);
    lender->lowest_lent = lends_more ? sp : 0;
    loans_report_and_free(closed, TRACE_LOAN_OFF_STACK, 0, 0, 0);
}

void lender_check_stack(struct lender *lender)
{
    if (!ledger_open_loans) {
        lender->lowest_lent = 0;
        return;
    }
    uint64_t sp = walk_frames(1).first_sp;
    /* A coroutine, whose stack may be an array within this one, has another outermost frame. */
    if (sp > lender->lowest_lent && is_on_stack(lender, sp) &&
        walk_frames(SIZE_MAX).farthest_sp == lender->outermost_sp)
        report_below(lender, sp);
}

static void end_thread(struct lender *lender)
{
    if (lender->lowest_lent)
        report_below(lender, lender->outermost_sp);
    escort_end();
    /* The next thread may get the same stack. */
    guards_forget(lender->stack_start, lender->stack_end - lender->stack_start);
}

static void free_lender(struct lender *lender)
{
    pages_unmap(lender->signal_stack, SIGNAL_STACK_SIZE);
    arena_give(&arena, lender, sizeof *lender);
}

void lender_start(void)
{
    threads_lender_class = (struct lender_class){end_thread, free_lender};
}

static void report(const struct loan *loan, struct trace_loan note, uint32_t stack)
{
    note.actor = loan->actor;
    note.enqueue_ns = loan->enqueue_ns;
    record_note(&(struct trace_record){.kind = TRACE_LOAN, .stack = stack, .loan = note});
}

void loan_look(const struct loan *loan, struct lender *lender)
{
    struct trace_loan note;
    uint64_t openings = guards_openings;
    if (!lender || !sample_differs(&loan->sample, &loan->area, &lender->room, &note))
        return;
    /* Memory that a guard protects cannot be read either. */
    if (note.fate == TRACE_LOAN_GONE &&
        (guards_may_overlap(note.address, note.size) || openings != guards_openings))
        return;
    report(loan, note, 0);
    if (loan->changes && *loan->changes < UINT8_MAX)
        ++*loan->changes;
}

void loans_free(struct loan *loans)
{
    while (loans) {
        struct loan *loan = loans;
        loans = loan->next;
        arena_give(&ledger_arena, loan, sizeof *loan);
    }
}

void loans_look_and_free(struct loan *loans)
{
    for (const struct loan *loan = loans; loan; loan = loan->next)
        if (loan->kind == LOAN_SAMPLED)
            loan_look(loan, lender_self());
    loans_free(loans);
}

void loans_report_and_free(struct loan *loans, enum trace_loan_fate fate, uint32_t stack,
                           uint64_t address, uint64_t size)
{
    for (const struct loan *loan = loans; loan; loan = loan->next) {
        struct trace_loan note = {.fate = fate,
                                  .address = size ? address : loan->range.start,
                                  .size = size ? size : loan->range.end - loan->range.start};
        report(loan, note, stack);
    }
    loans_free(loans);
}
