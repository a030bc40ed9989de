#include "cli/prove/holds.h"

#include <glib.h>

/* Besides what its pairs need, each hold gets a margin for a busy machine: its share of the total,
 * within these bounds. */
enum { TOTAL_MARGIN_MS = 2000, LEAST_MARGIN_MS = 10, MOST_MARGIN_MS = 500 };

static int compare_pairs(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    const uint64_t x[] = {
        holds_kind_for(a->rule), a->earlier.name.site, a->earlier.name.occurrence, a->process,
        a->later.thread,         a->later.time_ns};
    const uint64_t y[] = {
        holds_kind_for(b->rule), b->earlier.name.site, b->earlier.name.occurrence, b->process,
        b->later.thread,         b->later.time_ns};
    for (size_t i = 0; i < COUNT_OF(x); i++)
        if (x[i] != y[i])
            return x[i] < y[i] ? -1 : 1;
    return 0;
}

/* A step for each call. Of one thread's later calls only the first needs time to come. */
static step_list list_calls(const pair_list *pairs)
{
    step_list calls = {0};
    for (const struct pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        enum schedule_kind kind = holds_kind_for(pair->rule);
        bool is_known = calls.count && holds_kind_for(pair[-1].rule) == kind &&
                        is_same_call(pair[-1].earlier.name, pair->earlier.name);
        if (!is_known)
            ARRAY_PUSH(&calls, (struct schedule_step){kind, 1, {pair->earlier.name}, .repeats = 1});
        struct schedule_step *call = &calls.items[calls.count - 1];
        if (!is_known || pair[-1].process != pair->process ||
            pair[-1].later.thread != pair->later.thread)
            call->patience_ms = MAX(call->patience_ms, pair_patience_ms(pair));
    }
    return calls;
}

/* Joins calls from one site whose occurrences and patience differ by no more than `coarseness`
 * times. */
static step_list join_calls(const step_list *calls, uint32_t margin_ms, uint64_t coarseness)
{
    step_list steps = {0};
    uint64_t least_ms = 0;
    ARRAY_FOREACH (call, calls) {
        uint32_t patience_ms = call->patience_ms + margin_ms,
                 occurrence = call->calls[0].occurrence;
        struct schedule_step *last = steps.count ? &steps.items[steps.count - 1] : NULL;
        if (last && last->kind == call->kind && last->calls[0].site == call->calls[0].site &&
            occurrence - last->calls[0].occurrence - last->repeats < coarseness &&
            MAX(last->patience_ms, patience_ms) <= coarseness * MIN(least_ms, patience_ms)) {
            last->repeats = occurrence - last->calls[0].occurrence + 1;
            last->patience_ms = MAX(last->patience_ms, patience_ms);
            least_ms = MIN(least_ms, patience_ms);
            continue;
        }
        ARRAY_PUSH(&steps, *call);
        least_ms = steps.items[steps.count - 1].patience_ms = patience_ms;
    }
    return steps;
}

step_list holds_for(pair_list *pairs)
{
    step_list steps = {0};
    if (!pairs->count)
        return steps;
    qsort(pairs->items, pairs->count, sizeof *pairs->items, compare_pairs);
    step_list calls = list_calls(pairs);
    size_t share_ms = TOTAL_MARGIN_MS / MAX(calls.count, 1);
    uint32_t margin_ms = (uint32_t)CLAMP(share_ms, LEAST_MARGIN_MS, MOST_MARGIN_MS);
    uint64_t coarseness = 1;
    do {
        ARRAY_FREE(&steps);
        steps = join_calls(&calls, margin_ms, coarseness);
    } while (steps.count > SCHEDULE_MOST_STEPS && (coarseness *= 2) <= UINT32_MAX);
    ARRAY_FREE(&calls);
    return steps;
}
