/* Part of deadlock: a wait that ends only because an out-of-order queue lets a command overtake one
 * that a user event holds back. */
#ifndef CLRACE_RULES_OVERTAKING_H
#define CLRACE_RULES_OVERTAKING_H

#include "rules/rules.h"

/* A zeroed one is empty. */
struct overtaking {
    ARRAY(struct roadblock) roadblocks;
    ARRAY(struct risky_wait) waits;
};

/* Takes a command with a gate as it is enqueued. */
void overtaking_add_gated(struct overtaking *state, const struct event *event);
/* Takes a command as it starts, while there are roadblocks. */
void overtaking_add_start(struct overtaking *state, struct command *command);
/* Takes a wait that returns, or that is open when the trace ends. */
void overtaking_add_wait(struct overtaking *state, const struct call *call);
/* Call after a user event is set. */
void overtaking_judge_set(struct rules *rules, struct overtaking *state);
void overtaking_end(struct rules *rules, struct overtaking *state);

#endif
