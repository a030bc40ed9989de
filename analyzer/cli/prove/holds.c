#include "cli/prove/holds.h"

#include <glib.h>

/* Besides what its pairs need, each hold gets a margin for a busy machine: its share of the total,
 * within these bounds. */
enum { TOTAL_MARGIN_MS = 1000, LEAST_MARGIN_MS = 10, MOST_MARGIN_MS = 250 };
/* So many are given what they need, whatever the budget. */
enum { FEW_CALLS = 4 };

static int compare_pairs(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    return COMPARE_KEYS((holds_kind_for(a->rule), a->earlier.name.site, a->earlier.name.occurrence,
                         a->process, a->later.thread, a->later.time_ns),
                        (holds_kind_for(b->rule), b->earlier.name.site, b->earlier.name.occurrence,
                         b->process, b->later.thread, b->later.time_ns));
}

static struct schedule_step call_of(const struct pair *pair)
{
    return (struct schedule_step){
        holds_kind_for(pair->rule), 1, {pair->earlier.name}, .repeats = 1};
}

static int compare_calls(const void *left, const void *right)
{
    const struct schedule_step *a = left, *b = right;
    return COMPARE_KEYS((a->kind, a->calls[0].site, a->calls[0].occurrence),
                        (b->kind, b->calls[0].site, b->calls[0].occurrence));
}

static bool share_earlier_call(const struct pair *a, const struct pair *b)
{
    return holds_kind_for(a->rule) == holds_kind_for(b->rule) &&
           is_same_call(a->earlier.name, b->earlier.name);
}

void holds_sort(pair_list *pairs)
{
    if (pairs->count)
        qsort(pairs->items, pairs->count, sizeof *pairs->items, compare_pairs);
}

bool holds_is_soonest(const pair_list *pairs, const struct pair *pair)
{
    return pair == pairs->items || !share_earlier_call(pair - 1, pair) ||
           pair[-1].process != pair->process || pair[-1].later.thread != pair->later.thread;
}

static step_list list_calls(const pair_list *pairs)
{
    step_list calls = {0};
    ARRAY_FOREACH (pair, pairs) {
        if (!calls.count || !share_earlier_call(pair - 1, pair))
            ARRAY_PUSH(&calls, call_of(pair));
        struct schedule_step *call = &calls.items[calls.count - 1];
        if (holds_is_soonest(pairs, pair))
            call->patience_ms = MAX(call->patience_ms, pair_patience_ms(pair));
    }
    return calls;
}

/* Joins calls from one site whose occurrences and patience differ by no more than `coarseness`
 * times. */
static step_list join_calls(const step_list *calls, uint32_t margin_ms, uint32_t most_ms,
                            uint64_t coarseness)
{
    step_list steps = {0};
    uint64_t least_ms = 0;
    ARRAY_FOREACH (call, calls) {
        uint32_t patience_ms = MIN(call->patience_ms, most_ms) + margin_ms,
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

struct holds holds_for(pair_list *pairs, double budget_s)
{
    holds_sort(pairs);
    struct holds holds = {.calls = list_calls(pairs)};
    size_t count = MAX(holds.calls.count, 1);
    uint32_t margin_ms = (uint32_t)CLAMP(TOTAL_MARGIN_MS / count, LEAST_MARGIN_MS, MOST_MARGIN_MS);
    double needed_ms = 0, budget_ms = 1000 * budget_s;
    ARRAY_FOREACH (call, &holds.calls)
        needed_ms += call->patience_ms;
    uint32_t most_ms = needed_ms <= budget_ms || count <= FEW_CALLS
                           ? SCHEDULE_MOST_MS
                           : (uint32_t)MIN(budget_ms / (double)count, SCHEDULE_MOST_MS);
    uint64_t coarseness = 1;
    do {
        ARRAY_FREE(&holds.steps);
        holds.steps = join_calls(&holds.calls, margin_ms, most_ms, coarseness);
    } while (holds.steps.count > SCHEDULE_MOST_STEPS && (coarseness *= 2) <= UINT32_MAX);
    return holds;
}

uint32_t holds_need_ms(const struct holds *holds, const struct pair *pair)
{
    struct schedule_step key = call_of(pair);
    const struct schedule_step *call =
        bsearch(&key, holds->calls.items, holds->calls.count, sizeof key, compare_calls);
    return call ? call->patience_ms : 0;
}

void holds_free(struct holds *holds)
{
    ARRAY_FREE(&holds->steps);
    ARRAY_FREE(&holds->calls);
}
