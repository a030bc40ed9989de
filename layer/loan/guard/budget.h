/* How much guarding a level pays for. `full` pays for all of it. */
#ifndef CLRACE_LOAN_GUARD_BUDGET_H
#define CLRACE_LOAN_GUARD_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

struct allowance {
    bool is_granted;
    bool is_repeat;                        /* the call stack has had its first rounds */
    uint64_t began_ns, began_processor_ns; /* 0 if its time is free */
};

/* For one call that is to guard about `size` bytes. The more often its call stack has asked, the
 * sooner it is refused. */
struct allowance budget_ask(uint32_t stack, uint64_t size);
/* When the call's guarding is done. */
void budget_settle(struct allowance allowance);

/* How long a call may wait for the device to be quiet, and afterwards how long it did. */
uint64_t budget_patience_ns(void);
void budget_pay_wait(uint64_t ns);
/* How many steps an escort may take, and afterwards how many it took. */
int64_t budget_offer_steps(bool is_repeat);
void budget_pay_steps(int64_t steps);

#endif
