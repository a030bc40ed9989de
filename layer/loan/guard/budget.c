#include "loan/guard/budget.h"

#include "record/options.h"
#include "record/stopwatch.h"

#include <stdatomic.h>
#include <time.h>

enum {
    SITES = 1 << 14,
    FIRST_ROUNDS = 2,
    EARLY_ROUNDS = 16,
    BYTES_OF_A_ROUND = 8 << 20 /* a larger range counts as several */
};

/* What all guards together may have cost when a call stack's first, early and later rounds ask. A
 * share of the run comes on top. The first two are in processor time, so that a busy machine finds
 * the same; the last includes the waits, which would slow a loop of small transfers. */
enum {
    FIRST_CREDIT_NS = 400000000,
    EARLY_CREDIT_NS = 60000000,
    LATER_CREDIT_NS = 20000000,
    SHARE_OF_THE_RUN = 50
};

enum {
    PATIENCE_NS = 40000000,
    PATIENCE_AT_FULL_NS = 1000000000,
    WAITING_CREDIT_NS = 200000000,
    WAITING_SHARE_OF_THE_RUN = 20
};

/* A step takes from 1 to 15 microseconds. */
enum {
    STEPS_OF_THE_RUN = 4000,
    STEPS_FOR_FIRST_ROUNDS = 2000,
    MOST_STEPS = 1000,
    LEAST_STEPS = 100
};

static _Atomic uint8_t rounds[SITES];
static _Atomic uint64_t processor_spent_ns, spent_ns, waited_ns;
static _Atomic int64_t steps_left = STEPS_OF_THE_RUN;

/* Unlike the stopwatch, it does not depend on how busy the machine is. */
static uint64_t processor_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

struct allowance budget_ask(uint32_t stack, uint64_t size)
{
    if (options.level == LEVEL_FULL)
        return (struct allowance){.is_granted = true};
    _Atomic uint8_t *used = &rounds[stack % SITES];
    uint64_t round = *used, now = stopwatch_now_roughly();
    uint64_t credit = round < FIRST_ROUNDS   ? FIRST_CREDIT_NS
                      : round < EARLY_ROUNDS ? EARLY_CREDIT_NS
                                             : LATER_CREDIT_NS;
    if ((round < EARLY_ROUNDS ? processor_spent_ns : spent_ns) >= credit + now / SHARE_OF_THE_RUN)
        return (struct allowance){.is_repeat = true};
    uint64_t total = round + 1 + size / BYTES_OF_A_ROUND;
    *used = (uint8_t)(total < EARLY_ROUNDS ? total : EARLY_ROUNDS);
    return (struct allowance){true, round >= FIRST_ROUNDS, now, processor_ns()};
}

/* Twice the time, as lifting a guard costs about as much as raising it. */
void budget_settle(struct allowance allowance)
{
    if (!allowance.began_ns)
        return;
    processor_spent_ns += 2 * (processor_ns() - allowance.began_processor_ns);
    spent_ns += 2 * (stopwatch_now() - allowance.began_ns);
}

uint64_t budget_patience_ns(void)
{
    if (options.level == LEVEL_FULL)
        return PATIENCE_AT_FULL_NS;
    uint64_t share = stopwatch_now_roughly() / WAITING_SHARE_OF_THE_RUN;
    return waited_ns < WAITING_CREDIT_NS + share ? PATIENCE_NS : 0;
}

void budget_pay_wait(uint64_t ns)
{
    waited_ns += ns;
}

/* Each takes a part of what is left, so that a few long escorts leave something for the next. */
int64_t budget_offer_steps(bool is_repeat)
{
    if (options.level == LEVEL_FULL)
        return MOST_STEPS;
    int64_t left = steps_left - (is_repeat ? STEPS_FOR_FIRST_ROUNDS : 0);
    int64_t part = left * MOST_STEPS / STEPS_OF_THE_RUN;
    return left <= 0 ? 0 : part > LEAST_STEPS ? part : LEAST_STEPS;
}

void budget_pay_steps(int64_t steps)
{
    steps_left -= steps;
}
