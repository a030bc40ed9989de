#include "loan/ledger.h"

#include "loan/guard/guards.h"

struct arena ledger_arena = {.limit = 32 << 20};
BUSY _Atomic uint32_t ledger_open_loans;

static BUSY struct range *by_kind[LOAN_KINDS];
WHOLE_PAGES _Atomic uint32_t ledger_page_counts[LEDGER_PAGE_COUNTS];

/* Only the lock's holder writes, so this needs no atomic addition. */
static void add_to(_Atomic uint32_t *counter, int change)
{
    uint32_t value = atomic_load_explicit(counter, memory_order_relaxed) + (uint32_t)change;
    atomic_store_explicit(counter, value, memory_order_relaxed);
}

static void count(const struct loan *loan, int change)
{
    add_to(&ledger_page_counts[loan->range.start / LEDGER_PAGE % LEDGER_PAGE_COUNTS], change);
    add_to(&ledger_open_loans, change);
}

void ledger_open(struct loan *loan)
{
    ranges_add(&by_kind[loan->kind], &loan->range);
    count(loan, 1);
}

void ledger_close(struct loan *loan)
{
    ranges_remove(&by_kind[loan->kind], &loan->range);
    count(loan, -1);
    if (loan->guard)
        guards_end(loan->guard);
}

struct loan *ledger_find(enum loan_kind kind, uint64_t start, uint64_t end)
{
    return (struct loan *)ranges_find(by_kind[kind], start, end);
}

void ledger_close_range(uint64_t start, uint64_t end, struct loan **closed)
{
    for (enum loan_kind kind = 0; kind < LOAN_KINDS && start < end; kind++) {
        for (struct loan *loan; (loan = ledger_find(kind, start, end));) {
            order_withdraw(&loan->dependant);
            ledger_close(loan);
            loan->next = *closed;
            *closed = loan;
        }
    }
}

void ledger_stop_sampling(struct loan *loan)
{
    ranges_remove(&by_kind[loan->kind], &loan->range);
    loan->kind = LOAN_UNSAMPLED;
    ranges_add(&by_kind[loan->kind], &loan->range);
}

void ledger_after_fork(void)
{
    arena_restart(&ledger_arena);
    ledger_open_loans = 0;
    wipe(by_kind, sizeof by_kind);
    wipe((void *)ledger_page_counts, sizeof ledger_page_counts);
}
