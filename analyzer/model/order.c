#include "model/order.h"

void order_doubt(struct order *order, uint64_t until, const char *why)
{
    if (until <= order->doubt_until)
        return;
    order->doubt_until = until;
    order->doubt = why;
}

void order_join(struct order *order, const struct order *other)
{
    clock_join(&order->sure, other->sure);
    clock_join(&order->lucky, other->lucky);
    order_doubt(order, other->doubt_until, other->doubt);
}

void order_join_lucky(struct order *order, const struct order *other)
{
    clock_join(&order->lucky, other->sure);
    clock_join(&order->lucky, other->lucky);
    order_doubt(order, other->doubt_until, other->doubt);
}

void order_note_completed(const struct order *order, struct lines *lines)
{
    for (uint32_t i = 0; i < clock_width(order->sure); i++)
        lines_note_completed(lines, order->sure->stamps[i]);
    for (uint32_t i = 0; i < clock_width(order->lucky); i++)
        lines_note_completed(lines, order->lucky->stamps[i]);
}

static void note_ended(const struct clock *clock)
{
    for (uint32_t i = 0; i < clock_width(clock); i++) {
        struct stamp stamp = clock->stamps[i];
        if (stamp.line->ended < stamp.at)
            stamp.line->ended = stamp.at;
    }
}

void order_note_ended(const struct order *order)
{
    note_ended(order->sure);
    note_ended(order->lucky);
}

void order_clear(struct order *order)
{
    clock_drop(order->sure);
    clock_drop(order->lucky);
    clock_drop(order->needs);
    *order = (struct order){0};
}
