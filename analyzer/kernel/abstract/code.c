#include "kernel/abstract/code.h"

enum { MAX_DEBT = 400000000, STEPS_EARNED_PER_QUESTION = 20000 };

int64_t code_borrow_steps(struct kernel_code *code, int64_t wanted)
{
    code_return_steps(code, STEPS_EARNED_PER_QUESTION);
    int64_t credit = MAX_DEBT - code->interpreter->debt;
    int64_t steps = wanted < credit ? wanted : credit;
    code->interpreter->debt += steps;
    return steps;
}

void code_return_steps(struct kernel_code *code, int64_t steps)
{
    int64_t debt = code->interpreter->debt - (steps > 0 ? steps : 0);
    code->interpreter->debt = debt > 0 ? debt : 0;
}
