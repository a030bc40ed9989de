/* For clocks that are no patches, what clock.h offers for any. */
#ifndef CLRACE_MODEL_ORDER_CLOCK_TREE_H
#define CLRACE_MODEL_ORDER_CLOCK_TREE_H

#include "model/order/clock_node.h"

uint64_t tree_reach(const struct clock *clock, const struct timeline *timeline);
struct stamp tree_stamp(const struct clock *clock, uint32_t index);
void tree_raise(struct clock **clock, struct stamp stamp);
/* Leaves out the chains of `lane`, unless that is NULL. */
void tree_join(struct clock **clock, struct clock *other, const struct timeline *lane);
/* Drops the stamp of a timeline, which may be NULL. */
void tree_leave_out(struct clock **branch, const struct timeline *timeline);
void tree_compact(struct clock **clock, uint64_t era);

/* Whether any clock may hold a live stamp of a chain. */
bool clock_may_have_chains(struct clock *clock);

#endif
