#include "kernel/abstract/code.h"

enum { MAX_DEBT = 400000000, STEPS_EARNED_PER_QUESTION = 20000 };

static int64_t borrow(struct kernel_code *code, int64_t wanted, int64_t limit)
{
    int64_t credit = limit - code->interpreter->debt;
    credit = STEPS_EARNED_PER_QUESTION + (credit > 0 ? credit : 0);
    int64_t steps = wanted < credit ? wanted : credit;
    code->interpreter->debt += steps - STEPS_EARNED_PER_QUESTION;
    return steps;
}

int64_t code_borrow_steps(struct kernel_code *code, int64_t wanted)
{
    return borrow(code, wanted, MAX_DEBT);
}

int64_t code_borrow_spare_steps(struct kernel_code *code, int64_t wanted)
{
    return borrow(code, wanted, MAX_DEBT / 2);
}

void code_return_steps(struct kernel_code *code, int64_t steps)
{
    int64_t debt = code->interpreter->debt - (steps > 0 ? steps : 0);
    code->interpreter->debt = debt > 0 ? debt : 0;
}
