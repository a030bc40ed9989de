/* The steps that delay the earlier call of each pair for long enough, and not much longer. */
#ifndef CLRACE_CLI_PROVE_HOLDS_H
#define CLRACE_CLI_PROVE_HOLDS_H

#include "cli/prove/pairs.h"

typedef ARRAY(struct schedule_step) step_list;

struct holds {
    step_list steps; /* more than a schedule takes only if there are as many sites */
    step_list calls; /* one for each earlier call, with the patience that it needs */
};

static inline enum schedule_kind holds_kind_for(enum rule rule)
{
    return rule_scope(rule) == SCOPE_HOST_CALLS ? STEP_DELAY : STEP_HIDE;
}

/* Brings those together that have one earlier call and one later thread, the soonest first. */
void holds_sort(pair_list *pairs);
/* Of a sorted list. Of one thread's later calls only the first needs time to come. */
bool holds_is_soonest(const pair_list *pairs, const struct pair *pair);

/* The earlier calls must be of one thread. It sorts the pairs. Where there are many, each gets only
 * its share of `budget_s`, since the holds that follow it often add up to what it needs. */
struct holds holds_for(pair_list *pairs, double budget_s);
/* What the pair's earlier call needs; 0 if it was not asked for. */
uint32_t holds_need_ms(const struct holds *holds, const struct pair *pair);
void holds_free(struct holds *holds);

#endif
