/* What lies before a point of the run, in the guaranteed and in the observed order. */
#ifndef CLRACE_MODEL_ORDER_ORDER_H
#define CLRACE_MODEL_ORDER_ORDER_H

#include "model/order/clock_upkeep.h"

/* No error rests on which of two threads' stamps came first when they are this close. */
enum { STAMP_MARGIN_NS = 1000 };

struct order {
    struct clock *guaranteed;
    struct clock *observed; /* besides that, through a cover that only timing gave */
    struct clock *needs; /* commands of other queues that must be flushed for this to be reached */
    /* Commands enqueued up to this time may lie before it through something unseen. */
    uint64_t doubt_until;
    const char *doubt;
};

/* An order with the timeline of its holder, which clocks leave out so that they can stay shared. */
struct viewpoint {
    const struct order *order;
    struct stamp own;
};

void order_join(struct order *order, const struct order *other);
void order_join_observed(struct order *order, const struct order *other);
void order_doubt(struct order *order, uint64_t until, const char *why);
/* Some thread has learnt that all commands in the order completed, or at least ended. */
void order_note_completed(const struct order *order, struct timelines *timelines);
void order_note_ended(const struct order *order);
void order_clear(struct order *order);

static inline bool viewpoint_knows(struct viewpoint viewpoint, struct stamp stamp)
{
    return (stamp.timeline && stamp.timeline == viewpoint.own.timeline &&
            stamp.at <= viewpoint.own.at) ||
           clock_knows(viewpoint.order->guaranteed, stamp);
}

#endif
