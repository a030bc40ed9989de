/* Shows for a whole launch that no two work-items race, by solving for two that do. */
#ifndef CLRACE_KERNEL_CHECKS_APART_H
#define CLRACE_KERNEL_CHECKS_APART_H

#include "kernel/checks/groups.h"
#include "kernel/checks/ledger.h"

enum { MAX_SUSPECTS = 8 };

struct suspects {
    const struct ledger_entry *entry;  /* the first that could not be shown apart, or NULL */
    bool is_solved;                    /* work-items were found that meet there */
    struct group groups[MAX_SUSPECTS]; /* in which certain accesses meet */
    size_t group_count;
};

/* Takes its steps from `steps`. */
struct suspects apart_check(const struct ledger *ledger, int64_t *steps);

#endif
