/* Recent results of work on branches. The clocks of many threads differ in a few nodes, so what one
 * of them has worked out for the others serves them all, and keeps those nodes shared. */
#ifndef CLRACE_MODEL_ORDER_CLOCK_MEMO_H
#define CLRACE_MODEL_ORDER_CLOCK_MEMO_H

#include "model/order/clock_node.h"

struct clock_question {
    enum { CLOCK_JOINED, CLOCK_LEFT_OUT, CLOCK_COMPACTED } work;
    uint64_t branch; /* its id, which is not 0 */
    uint64_t with;   /* the other branch's id, the timeline's number, or the era */
};

/* If the result is known, it takes the place of the branch. */
bool clock_memo_recall(struct clock_question question, struct clock **branch);
void clock_memo_keep(struct clock_question question, struct clock *result);
/* Frees what this thread keeps. */
void clock_memo_free(void);

#endif
