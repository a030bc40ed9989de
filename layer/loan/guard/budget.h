/* How much guarding a level pays for. `full` pays for all of it. */
#ifndef CLRACE_LOAN_GUARD_BUDGET_H
#define CLRACE_LOAN_GUARD_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

struct allowance {
    bool is_granted;
    uint64_t began_ns; /* 0 if its time is free */
};

/* For one call that is to guard about `size` bytes. Each call stack's first few are always granted,
 * and later ones while guarding has taken a small share of the run. */
struct allowance budget_ask(uint32_t stack, uint64_t size);
/* When the call's guarding is done. */
void budget_settle(struct allowance allowance);

#endif
