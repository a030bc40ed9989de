/* The open loans: host memory that commands may still touch, by address. The order's lock guards
 * this file's state and that of backing.h. */
#ifndef CLRACE_LOAN_LEDGER_H
#define CLRACE_LOAN_LEDGER_H

#include "base/arena.h"
#include "base/ranges.h"
#include "loan/guard/sample.h"
#include "objects/order.h"

enum loan_kind {
    LOAN_SAMPLED,   /* the command reads it, and a checksum stands for what it should find */
    LOAN_UNSAMPLED, /* the same, but a change would prove nothing */
    LOAN_WRITTEN,
    LOAN_KINDS
};

struct loan {
    struct range range;
    struct dependant dependant;
    struct loan *next; /* in a list of those that are not open */
    enum loan_kind kind;
    uint32_t actor;
    bool wants_guard, forbids_loads;
    uint64_t enqueue_ns;
    _Atomic uint8_t *changes; /* counts them for a kernel argument that may be an output */
    uint64_t guard;           /* its serial, or 0 */
    struct area area;
    struct sample sample;
};

static inline struct loan *loan_of(const struct dependant *dependant)
{
    return (struct loan *)((char *)dependant - offsetof(struct loan, dependant));
}

extern struct arena ledger_arena;
/* May be read without the lock. */
extern _Atomic uint32_t ledger_open_loans;

/* How many open loans start in each small page, with distant pages counted together. */
enum { LEDGER_PAGE = 512, LEDGER_PAGE_COUNTS = 1 << 15, LEDGER_MOST_PAGES = 128 };
extern _Atomic uint32_t ledger_page_counts[LEDGER_PAGE_COUNTS];

/* Whether an open loan may start in the range. Needs no lock. */
static inline bool ledger_may_hold(uint64_t start, uint64_t size)
{
    if (size > (uint64_t)LEDGER_PAGE * LEDGER_MOST_PAGES)
        return true;
    for (uint64_t page = start / LEDGER_PAGE; page * LEDGER_PAGE < start + size; page++)
        if (atomic_load_explicit(&ledger_page_counts[page % LEDGER_PAGE_COUNTS],
                                 memory_order_relaxed))
            return true;
    return false;
}

void ledger_open(struct loan *loan);
void ledger_close(struct loan *loan);
/* Closes loans before their commands are complete, and moves them onto a list of the caller's. */
void ledger_close_range(uint64_t start, uint64_t end, struct loan **closed);
void ledger_stop_sampling(struct loan *loan);
struct loan *ledger_find(enum loan_kind kind, uint64_t start, uint64_t end);
void ledger_after_fork(void);

#endif
