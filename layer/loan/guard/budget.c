#include "loan/guard/budget.h"

#include "record/options.h"
#include "record/stopwatch.h"

#include <stdatomic.h>

enum {
    SITES = 1 << 14,
    FREE_ROUNDS = 16,
    BYTES_OF_A_ROUND = 8 << 20, /* a larger range counts as several */
    FIRST_CREDIT_NS = 20000000,
    SHARE_OF_THE_RUN = 20
};

static _Atomic uint8_t rounds[SITES];
static _Atomic uint64_t spent_ns;

struct allowance budget_ask(uint32_t stack, uint64_t size)
{
    if (options.level == LEVEL_FULL)
        return (struct allowance){.is_granted = true};
    _Atomic uint8_t *used = &rounds[stack % SITES];
    if (*used < FREE_ROUNDS) {
        uint64_t total = *used + 1 + size / BYTES_OF_A_ROUND;
        *used = (uint8_t)(total < FREE_ROUNDS ? total : FREE_ROUNDS);
        return (struct allowance){.is_granted = true};
    }
    uint64_t now = stopwatch_now_roughly();
    return (struct allowance){spent_ns < FIRST_CREDIT_NS + now / SHARE_OF_THE_RUN, now};
}

/* Twice the time, as lifting a guard costs about as much as raising it. */
void budget_settle(struct allowance allowance)
{
    if (allowance.is_granted && allowance.began_ns)
        spent_ns += 2 * (stopwatch_now() - allowance.began_ns);
}
