/* The steps that delay the earlier call of each pair for long enough, and not much longer. */
#ifndef CLRACE_CLI_PROVE_HOLDS_H
#define CLRACE_CLI_PROVE_HOLDS_H

#include "cli/prove/pairs.h"

typedef ARRAY(struct schedule_step) step_list;

struct held_call {
    enum schedule_kind kind;
    struct call_name name;
    uint32_t need_ms;  /* for the later calls to come, if nothing but time keeps them apart */
    uint32_t least_ms; /* the part of that in which a later one's thread made no call */
};

struct holds {
    step_list steps;               /* more than a schedule takes only if there are as many sites */
    ARRAY(struct held_call) calls; /* the earlier ones */
    /* The last steps watch the later calls of these, one of each way. A future that was ready in
     * the first run has to wait under a delay; the trace then shows the order, and has no such
     * pair. */
    pair_list watched;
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
/* Gives the earlier calls of several threads the names that they have among those of all threads.
 */
void holds_pool(pair_list *pairs);
void holds_free(struct holds *holds);

#endif
