#include "model/order/order.h"

void order_doubt(struct order *order, uint64_t until, const char *why)
{
    if (until <= order->doubt_until)
        return;
    order->doubt_until = until;
    order->doubt = why;
}

void order_join(struct order *order, const struct order *other)
{
    clock_join(&order->guaranteed, other->guaranteed);
    clock_join(&order->observed, other->observed);
    order_doubt(order, other->doubt_until, other->doubt);
}

void order_join_observed(struct order *order, const struct order *other)
{
    clock_join(&order->observed, other->guaranteed);
    clock_join(&order->observed, other->observed);
    order_doubt(order, other->doubt_until, other->doubt);
}

void order_note_completed(const struct order *order, struct timelines *timelines)
{
    clock_note_completed(order->guaranteed, timelines);
    clock_note_completed(order->observed, timelines);
}

void order_note_ended(const struct order *order)
{
    clock_note_ended(order->guaranteed);
    clock_note_ended(order->observed);
}

void order_clear(struct order *order)
{
    clock_drop(order->guaranteed);
    clock_drop(order->observed);
    clock_drop(order->needs);
    *order = (struct order){0};
}
