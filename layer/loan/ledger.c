#include "loan/ledger.h"

#include "base/hash.h"

enum { TABLE_WINDOW = 8 };

BUSY struct spin ledger_lock;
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

void ledger_open(struct loan *loan, struct loan **list)
{
    loan->next = *list;
    if (loan->next)
        loan->next->link = &loan->next;
    loan->link = list;
    *list = loan;
    ranges_add(&by_kind[loan->kind], &loan->range);
    count(loan, 1);
}

void ledger_close(struct loan *loan, struct loan **closed)
{
    *loan->link = loan->next;
    if (loan->next)
        loan->next->link = loan->link;
    ranges_remove(&by_kind[loan->kind], &loan->range);
    count(loan, -1);
    loan->next = *closed;
    *closed = loan;
}

struct loan *ledger_find(enum loan_kind kind, uint64_t start, uint64_t end)
{
    return (struct loan *)ranges_find(by_kind[kind], start, end);
}

void ledger_close_range(uint64_t start, uint64_t end, struct loan **closed)
{
    for (enum loan_kind kind = 0; kind < LOAN_KINDS && start < end; kind++)
        for (struct loan *loan; (loan = ledger_find(kind, start, end));)
            ledger_close(loan, closed);
}

void ledger_stop_sampling(struct loan *loan)
{
    ranges_remove(&by_kind[loan->kind], &loan->range);
    loan->kind = LOAN_UNSAMPLED;
    ranges_add(&by_kind[loan->kind], &loan->range);
}

void *ledger_table_find(void *table, unsigned bits, size_t size, uint64_t key, bool adds)
{
    size_t home = spread(key, bits);
    uint64_t *entry = NULL;
    for (size_t step = 0; step < TABLE_WINDOW; step++) {
        entry = (uint64_t *)((char *)table + (home + step) % ((size_t)1 << bits) * size);
        if (*entry == key || !*entry)
            break;
        if (step == TABLE_WINDOW - 1)
            entry = (uint64_t *)((char *)table + home * size);
    }
    if (adds)
        *entry = key;
    return *entry == key ? entry : NULL;
}

void ledger_after_fork(void)
{
    spin_unlock(&ledger_lock);
    arena_restart(&ledger_arena);
    ledger_open_loans = 0;
    wipe(by_kind, sizeof by_kind);
    wipe((void *)ledger_page_counts, sizeof ledger_page_counts);
}
