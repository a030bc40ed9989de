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

static struct held_call call_of(const struct pair *pair)
{
    return (struct held_call){holds_kind_for(pair->rule), .name = pair->earlier.name};
}

static int compare_calls(const void *left, const void *right)
{
    const struct held_call *a = left, *b = right;
    return COMPARE_KEYS((a->kind, a->name.site, a->name.occurrence),
                        (b->kind, b->name.site, b->name.occurrence));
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

static void list_calls(struct holds *holds, const pair_list *pairs)
{
    ARRAY_FOREACH (pair, pairs) {
        bool is_first = pair == pairs->items;
        if (is_first || !share_earlier_call(pair - 1, pair))
            ARRAY_PUSH(&holds->calls, call_of(pair));
        if (!holds_is_soonest(pairs, pair))
            continue;
        struct held_call *call = &holds->calls.items[holds->calls.count - 1];
        const struct named_call *later = &pair->later;
        call->need_ms = MAX(call->need_ms, pair_patience_ms(pair));
        call->least_ms = MAX(call->least_ms, patience_for_span(later->entry_ns - later->idle_ns));
        /* One call that takes many results needs that time only once. */
        if (call > holds->calls.items && pair[-1].later.time_ns == later->time_ns)
            call[-1].least_ms = 0;
    }
}

/* Joins calls from one site whose occurrences and patience differ by no more than `coarseness`
 * times. */
static step_list join_calls(const struct holds *holds, uint32_t margin_ms, uint32_t share_ms,
                            uint64_t coarseness)
{
    step_list steps = {0};
    uint64_t shortest_ms = 0;
    ARRAY_FOREACH (call, &holds->calls) {
        uint32_t patience_ms = MIN(call->need_ms, MAX(share_ms, call->least_ms)) + margin_ms;
        uint32_t occurrence = call->name.occurrence;
        struct schedule_step *last = steps.count ? &steps.items[steps.count - 1] : NULL;
        if (last && last->kind == call->kind && last->calls[0].site == call->name.site &&
            occurrence - last->calls[0].occurrence - last->repeats < coarseness &&
            MAX(last->patience_ms, patience_ms) <= coarseness * MIN(shortest_ms, patience_ms)) {
            last->repeats = occurrence - last->calls[0].occurrence + 1;
            last->patience_ms = MAX(last->patience_ms, patience_ms);
            shortest_ms = MIN(shortest_ms, patience_ms);
            continue;
        }
        ARRAY_PUSH(&steps,
                   (struct schedule_step){call->kind, 1, {call->name}, patience_ms, .repeats = 1});
        shortest_ms = patience_ms;
    }
    return steps;
}

static void watch_each_way(struct holds *holds, const pair_list *pairs)
{
    GHashTable *ways = g_hash_table_new(NULL, NULL);
    ARRAY_FOREACH (pair, pairs) {
        if (holds->steps.count >= SCHEDULE_MOST_STEPS ||
            schedule_is_loose(pair->earlier.name.thread) || !g_hash_table_add(ways, pair_way(pair)))
            continue;
        ARRAY_PUSH(&holds->watched, *pair);
        ARRAY_PUSH(&holds->steps,
                   (struct schedule_step){STEP_WATCH, 1, {pair->later.name}, .patience_ms = 1});
    }
    g_hash_table_unref(ways);
}

struct holds holds_for(pair_list *pairs, double budget_s)
{
    holds_sort(pairs);
    struct holds holds = {0};
    list_calls(&holds, pairs);
    size_t count = MAX(holds.calls.count, 1);
    uint32_t margin_ms = (uint32_t)CLAMP(TOTAL_MARGIN_MS / count, LEAST_MARGIN_MS, MOST_MARGIN_MS);
    double needed_ms = 0, budget_ms = 1000 * budget_s;
    ARRAY_FOREACH (call, &holds.calls)
        needed_ms += call->need_ms;
    uint32_t share_ms = needed_ms <= budget_ms || count <= FEW_CALLS
                            ? SCHEDULE_MOST_MS
                            : (uint32_t)MIN(budget_ms / (double)count, SCHEDULE_MOST_MS);
    uint64_t coarseness = 1;
    do {
        ARRAY_FREE(&holds.steps);
        holds.steps = join_calls(&holds, margin_ms, share_ms, coarseness);
    } while (holds.steps.count > SCHEDULE_MOST_STEPS && (coarseness *= 2) <= UINT32_MAX);
    watch_each_way(&holds, pairs);
    return holds;
}

uint32_t holds_need_ms(const struct holds *holds, const struct pair *pair)
{
    struct held_call key = call_of(pair);
    const struct held_call *call =
        bsearch(&key, holds->calls.items, holds->calls.count, sizeof key, compare_calls);
    return call ? call->need_ms : 0;
}

static int compare_times(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    return COMPARE_KEYS(
        (holds_kind_for(a->rule), a->earlier.name.site, a->process, a->earlier.time_ns),
        (holds_kind_for(b->rule), b->earlier.name.site, b->process, b->earlier.time_ns));
}

void holds_pool(pair_list *pairs)
{
    if (pairs->count)
        qsort(pairs->items, pairs->count, sizeof *pairs->items, compare_times);
    ARRAY_FOREACH (pair, pairs) {
        struct call_name *name = &pair->earlier.name;
        bool follows = pair > pairs->items && pair[-1].earlier.name.site == name->site &&
                       holds_kind_for(pair[-1].rule) == holds_kind_for(pair->rule) &&
                       pair[-1].process == pair->process;
        name->thread = SCHEDULE_THREAD_ALL;
        name->occurrence =
            follows ? pair[-1].earlier.name.occurrence + (compare_times(pair - 1, pair) != 0) : 1;
    }
}

void holds_free(struct holds *holds)
{
    ARRAY_FREE(&holds->steps);
    ARRAY_FREE(&holds->calls);
    ARRAY_FREE(&holds->watched);
}
