/* The steps that delay the earlier call of each pair for long enough, and not much longer. */
#ifndef CLRACE_CLI_PROVE_HOLDS_H
#define CLRACE_CLI_PROVE_HOLDS_H

#include "cli/prove/pairs.h"

typedef ARRAY(struct schedule_step) step_list;

static inline enum schedule_kind holds_kind_for(enum rule rule)
{
    return rule_scope(rule) == SCOPE_HOST_CALLS ? STEP_DELAY : STEP_HIDE;
}

/* The earlier calls must be of one thread. It sorts the pairs. There are more steps than a schedule
 * takes only if there are as many sites. */
step_list holds_for(pair_list *pairs);

#endif
