/* A thread's side of its loans: room for looking at them, and what it has lent of its own stack. */
#ifndef CLRACE_LOAN_LENDER_H
#define CLRACE_LOAN_LENDER_H

#include "loan/guard/guards.h"
#include "loan/ledger.h"

struct lender {
    uint64_t stack_start, stack_end; /* both 0 if unknown */
    uint64_t lowest_lent;            /* 0 if none of the stack is on loan */
    uint64_t outermost_sp;
    void *signal_stack; /* or NULL */
    struct sample_room room;
};

void lender_start(void);
/* The calling thread's; NULL when memory has run out. It may call malloc. */
struct lender *lender_self(void);
void lender_after_fork(void);

/* In the enqueue that lends `address`. */
void lender_note_address(struct lender *lender, uint64_t address);
/* Fills in what a guard needs if it lies in the calling thread's stack. */
void lender_place_guard(struct guard *guard);
/* In any later call: reports the loans that lie in frames that have returned. */
void lender_check_stack(struct lender *lender);

/* Reports the loan if its memory has changed or is gone. */
void loan_look(const struct loan *loan, struct lender *lender);
/* These take a list of closed loans, and free it. */
void loans_look_and_free(struct loan *loans);
void loans_free(struct loan *loans);
/* Each loan is reported with the given range, or with its own if `size` is 0. */
void loans_report_and_free(struct loan *loans, enum trace_loan_fate fate, uint32_t stack,
                           uint64_t address, uint64_t size);

#endif
