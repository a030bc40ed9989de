#include "cli/prove/pairs.h"

#include <glib.h>

struct pair pair_of(enum rule rule, struct encounter encounter)
{
    struct moment earlier = encounter.earlier, later = encounter.later;
    return (struct pair){rule,
                         encounter.process,
                         {.thread = earlier.thread, .time_ns = earlier.time_ns},
                         {.thread = later.thread, .time_ns = later.time_ns},
                         {.thread = later.thread, .time_ns = MIN(earlier.time_ns, later.time_ns)},
                         0};
}

void pair_ask(struct pair *pair, question_list *questions)
{
    ARRAY_PUSH(questions, &pair->earlier);
    ARRAY_PUSH(questions, &pair->later);
    ARRAY_PUSH(questions, &pair->waiter);
}

uint32_t patience_for_span(uint64_t span_ns)
{
    return (uint32_t)MIN(2 * span_ns / NS_PER_MS + 1, SCHEDULE_MOST_MS / 2);
}

uint32_t pair_patience_ms(const struct pair *pair)
{
    uint64_t begin_ns = MIN(pair->waiter.idle_ns, pair->waiter.time_ns);
    return pair->patience_ms
               ? pair->patience_ms
               : patience_for_span(MAX(pair->earlier.time_ns, pair->later.time_ns) - begin_ns);
}
