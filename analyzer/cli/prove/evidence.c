#include "cli/prove/evidence.h"

static bool came_during(const struct named_call *call, const struct lapse *lapse)
{
    return lapse && lapse->begin_ns <= call->entry_ns &&
           (!lapse->end_ns || call->entry_ns <= lapse->end_ns);
}

/* A lookup for one suspect's pairs on the delayed thread. */
struct own_pairs {
    GHashTable *sites, *ways; /* the first has those of the earlier calls */
    GHashTable *all_ways;     /* also those of its other pairs */
    uint32_t longest_ms;
};

static void note_overtaking(struct suspect *suspect, const struct own_pairs *own, struct pair pair)
{
    if (suspect->was_overtaken ||
        !g_hash_table_contains(own->sites, GUINT_TO_POINTER(pair.earlier.name.site)))
        return;
    suspect_doubt(suspect, "a conflicting call came while the %s was delayed", suspect->noun);
    /* It came at once in this run, but must be waited for in one without the other delays. */
    pair.patience_ms = MAX(own->longest_ms, pair.patience_ms);
    if (g_hash_table_contains(own->ways, pair_way(&pair)))
        suspect_take_example(suspect, pair);
}

static void weigh(const struct evidence *evidence, struct suspect *suspect,
                  const struct own_pairs *own, const struct pair *pair)
{
    const struct lapse *earlier = lapses_find(&evidence->lapses, pair, pair->earlier.name);
    const struct lapse *later = lapses_find(&evidence->lapses, pair, pair->later.name);
    struct pair turned = {pair->rule, pair->process, pair->later, pair->earlier, pair->waiter, 1};
    /* The delays before it can make a thread so late that the other call is there first. */
    bool has_turned = later && g_hash_table_contains(own->ways, pair_way(&turned)) &&
                      !g_hash_table_contains(own->all_ways, pair_way(pair));
    if (came_during(&pair->later, earlier)) {
        struct pair overtaken = *pair;
        overtaken.patience_ms = patience_for_span(pair->later.entry_ns - earlier->begin_ns);
        note_overtaking(suspect, own, overtaken);
    } else if (came_during(&pair->earlier, later)) {
        turned.patience_ms = patience_for_span(pair->earlier.entry_ns - later->begin_ns);
        note_overtaking(suspect, own, turned);
    } else if (has_turned) {
        note_overtaking(suspect, own, turned);
    }
}

/* A program that finds a wrong result may end at once, before the delayed call is on file. */
static bool was_cut(const struct evidence *evidence, const struct pair *pair)
{
    ARRAY_FOREACH (lapse, &evidence->lapses.cut)
        if (lapse->kind == holds_kind_for(pair->rule) &&
            lapse->name.site == pair->earlier.name.site &&
            lapse->name.occurrence == pair->earlier.name.occurrence)
            return true;
    return false;
}

static bool is_delayed(const struct evidence *evidence, const struct pair *pair)
{
    return pair->earlier.name.thread == evidence->thread || schedule_is_loose(evidence->thread);
}

void evidence_against(const struct evidence *evidence, struct suspect *suspect)
{
    struct own_pairs own = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                            g_hash_table_new(NULL, NULL), 0};
    ARRAY_FOREACH (pair, &suspect->pairs) {
        g_hash_table_add(own.all_ways, pair_way(pair));
        if (!is_delayed(evidence, pair))
            continue;
        g_hash_table_add(own.sites, GUINT_TO_POINTER(pair->earlier.name.site));
        g_hash_table_add(own.ways, pair_way(pair));
        own.longest_ms = MAX(own.longest_ms, pair_patience_ms(pair));
    }
    ARRAY_FOREACH (pair, &evidence->trial->pairs)
        if (pair->rule == suspect->finding->rule)
            weigh(evidence, suspect, &own, pair);
    ARRAY_FOREACH (pair, &suspect->pairs) {
        if (suspect->doubt || !is_delayed(evidence, pair) || !was_cut(evidence, pair))
            continue;
        suspect_doubt(suspect, "the program ended while the %s was delayed", suspect->noun);
        suspect_take_example(suspect, *pair);
    }
    g_hash_table_unref(own.sites);
    g_hash_table_unref(own.ways);
    g_hash_table_unref(own.all_ways);
}

/* How a later call came after a delay. */
struct arrival {
    double lateness;      /* the part of its wait that no delay explains */
    bool is_early;        /* it has waited less than the first run calls for */
    uint32_t patience_ms; /* to try next */
};

/* A call that waits comes soon after a delay has ended, and one that is merely slow does so only by
 * chance. So the worst of each way is tried again, and that chance would have to come twice. */
static double most_lateness(const struct evidence *evidence)
{
    return evidence->is_repeat ? 0.5 : 0.125;
}

static bool is_unclear(const struct evidence *evidence, const struct arrival *arrival)
{
    return arrival->is_early || arrival->lateness > most_lateness(evidence);
}

static struct arrival arrival_at(const struct evidence *evidence, const struct pair *pair,
                                 uint64_t begin_ns, uint64_t time_ns)
{
    uint64_t gap_ns = MAX(time_ns - begin_ns, 1);
    uint64_t lag_ns = lapses_lag_ns(&evidence->lapses, (uint32_t)pair->process, time_ns);
    uint32_t need_ms = holds_need_ms(evidence->holds, pair);
    struct arrival arrival = {(double)lag_ns / (double)gap_ns, gap_ns / NS_PER_MS < need_ms,
                              patience_for_span(gap_ns)};
    if (arrival.is_early && arrival.lateness <= most_lateness(evidence))
        arrival.patience_ms = MIN(arrival.patience_ms, need_ms);
    return arrival;
}

/* If it is not the delayed thread that finds the command complete, the later call may wait only
 * because its own thread is held. That thread must then have waited for the enqueue as well. */
static struct arrival arrival_of(const struct evidence *evidence, const struct pair *pair)
{
    const struct lapse *lapse = lapses_find(&evidence->lapses, pair, pair->earlier.name);
    struct arrival last = arrival_at(evidence, pair, lapse->last_begin_ns, pair->later.entry_ns);
    if (!lapse->is_foreign)
        return last;
    struct arrival first = arrival_at(evidence, pair, lapse->begin_ns, lapse->last_begin_ns);
    return (struct arrival){MAX(first.lateness, last.lateness), first.is_early || last.is_early,
                            MAX(first.patience_ms, last.patience_ms)};
}

static bool has_waited(const struct evidence *evidence, const struct pair *pair)
{
    const struct lapse *lapse = lapses_find(&evidence->lapses, pair, pair->earlier.name);
    return lapse && lapse->end_ns && pair->later.entry_ns > lapse->end_ns;
}

static pair_list pairs_that_waited(const struct evidence *evidence, GHashTable *ways)
{
    pair_list pairs = {0};
    GHashTable *seen = g_hash_table_new(NULL, NULL);
    ARRAY_FOREACH (pair, &evidence->trial->pairs) {
        if (!g_hash_table_contains(ways, pair_way(pair)) || !has_waited(evidence, pair))
            continue;
        g_hash_table_add(seen, pair_way(pair));
        ARRAY_PUSH(&pairs, *pair);
    }
    const struct holds *holds = evidence->holds;
    size_t first_watch = holds->steps.count - holds->watched.count;
    ARRAY_FOREACH (report, &evidence->trial->intervals) {
        if (report->news.step < first_watch)
            continue;
        struct pair pair = holds->watched.items[report->news.step - first_watch];
        pair.process = report->pid;
        pair.later.entry_ns = report->news.begin_ns;
        if (g_hash_table_contains(ways, pair_way(&pair)) &&
            !g_hash_table_contains(seen, pair_way(&pair)) && has_waited(evidence, &pair))
            ARRAY_PUSH(&pairs, pair);
    }
    g_hash_table_unref(seen);
    holds_sort(&pairs);
    return pairs;
}

pair_list evidence_for(const struct evidence *evidence, GHashTable *ways, GHashTable *borne_out)
{
    pair_list pairs = pairs_that_waited(evidence, ways), unclear = {0};
    struct arrival *arrivals = alloc_zeroed(pairs.count, sizeof *arrivals);
    GHashTable *latest =
        g_hash_table_new(NULL, NULL); /* by way, the one to try again though it passes */
    for (size_t i = 0; i < pairs.count; i++) {
        struct pair *pair = &pairs.items[i];
        arrivals[i] = holds_is_soonest(&pairs, pair) ? arrival_of(evidence, pair) : arrivals[i - 1];
        const struct arrival *worst = g_hash_table_lookup(latest, pair_way(pair));
        if (!is_unclear(evidence, &arrivals[i]) && !evidence->is_repeat &&
            !g_hash_table_contains(borne_out, pair_way(pair)) &&
            (!worst || arrivals[i].lateness > worst->lateness))
            g_hash_table_insert(latest, pair_way(pair), &arrivals[i]);
    }
    for (size_t i = 0; i < pairs.count; i++) {
        struct pair pair = pairs.items[i];
        pair.patience_ms = arrivals[i].patience_ms;
        pair.earlier.name.thread = evidence->thread;
        bool is_worst = g_hash_table_lookup(latest, pair_way(&pair)) == &arrivals[i];
        if (is_unclear(evidence, &arrivals[i]) || is_worst)
            ARRAY_PUSH(&unclear, pair);
        else
            g_hash_table_add(borne_out, pair_way(&pair));
    }
    g_hash_table_unref(latest);
    free(arrivals);
    ARRAY_FREE(&pairs);
    return unclear;
}
