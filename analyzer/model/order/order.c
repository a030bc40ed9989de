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
    for (uint32_t i = 0; i < clock_width(order->guaranteed); i++)
        timelines_note_completed(timelines, order->guaranteed->stamps[i]);
    for (uint32_t i = 0; i < clock_width(order->observed); i++)
        timelines_note_completed(timelines, order->observed->stamps[i]);
}

static void note_ended(const struct clock *clock)
{
    for (uint32_t i = 0; i < clock_width(clock); i++) {
        struct stamp stamp = clock->stamps[i];
        if (stamp.timeline->ended < stamp.at)
            stamp.timeline->ended = stamp.at;
    }
}

void order_note_ended(const struct order *order)
{
    note_ended(order->guaranteed);
    note_ended(order->observed);
}

void order_clear(struct order *order)
{
    clock_drop(order->guaranteed);
    clock_drop(order->observed);
    clock_drop(order->needs);
    *order = (struct order){0};
}
