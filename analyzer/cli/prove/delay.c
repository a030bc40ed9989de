#include "cli/prove/delay.h"

#include "cli/prove/holds.h"

#include <glib.h>

typedef ARRAY(uint32_t) thread_list;

static bool takes_part(const struct suspect *suspect)
{
    return suspect_is_open(suspect) && suspect->pairs.count && !suspect->doubt;
}

static thread_list list_threads(const suspect_list *suspects)
{
    thread_list threads = {0};
    GHashTable *known = g_hash_table_new(NULL, NULL);
    ARRAY_FOREACH (suspect, suspects)
        for (size_t i = 0; suspect_is_open(suspect) && i < suspect->pairs.count; i++) {
            uint32_t thread = suspect->pairs.items[i].earlier.name.thread;
            if (g_hash_table_add(known, GUINT_TO_POINTER(thread)))
                ARRAY_PUSH(&threads, thread);
        }
    g_hash_table_unref(known);
    return threads;
}

size_t delay_count_runs(const suspect_list *suspects)
{
    thread_list threads = list_threads(suspects);
    free(threads.items);
    return threads.count;
}

static int compare_intervals(const void *left, const void *right)
{
    const struct step_report *a = left, *b = right;
    const uint64_t x[] = {a->pid, a->news.step, a->news.occurrence};
    const uint64_t y[] = {b->pid, b->news.step, b->news.occurrence};
    return memcmp(x, y, sizeof x);
}

/* What became of a call under the trial's steps. */
struct fate {
    bool is_named;                    /* by a step */
    const struct schedule_news *hold; /* NULL unless it ran its course */
};

static struct fate fate_of(const struct trial *trial, const struct pair *pair,
                           struct call_name name)
{
    enum schedule_kind kind = holds_kind_for(pair->rule);
    for (const struct schedule_step *step = trial->steps; step < trial->steps + trial->step_count;
         step++) {
        if (step->kind != kind || !naming_is_same_place(step->calls[0], name) ||
            name.occurrence - step->calls[0].occurrence >= step->repeats)
            continue;
        struct step_report key = {
            .pid = (uint32_t)pair->process,
            .news = {.step = (uint32_t)(step - trial->steps), .occurrence = name.occurrence}};
        const struct step_report *found =
            trial->intervals.count ? bsearch(&key, trial->intervals.items, trial->intervals.count,
                                             sizeof key, compare_intervals)
                                   : NULL;
        return (struct fate){true, found ? &found->news : NULL};
    }
    return (struct fate){0};
}

static bool came_during(const struct named_call *call, struct fate other)
{
    return other.hold && other.hold->begin_ns <= call->entry_ns &&
           call->entry_ns <= other.hold->end_ns;
}

/* A pair's two sites, as a key of `ways`. */
static gpointer way_of(const struct pair *pair)
{
    return GSIZE_TO_POINTER((gsize)pair->earlier.name.site << 32 | pair->later.name.site);
}

/* What one trial shows of one suspect. */
struct evidence {
    struct suspect *suspect;
    GHashTable *sites;       /* of its earlier calls on the delayed thread */
    GHashTable *ways, *kept; /* its pairs' ways there, and those that the trial has borne out */
};

static void note_overtaking(struct evidence *evidence, struct pair pair)
{
    struct suspect *suspect = evidence->suspect;
    if (suspect->was_overtaken ||
        !g_hash_table_contains(evidence->sites, GUINT_TO_POINTER(pair.earlier.name.site)))
        return;
    suspect_doubt(suspect, "a conflicting call came while the %s was delayed", suspect->noun);
    if (!g_hash_table_contains(evidence->ways, way_of(&pair)))
        return;
    /* It came at once in this run, but must be waited for in one without the other delays. */
    uint32_t longest_ms = 0;
    ARRAY_FOREACH (own, &suspect->pairs)
        longest_ms = MAX(longest_ms, pair_patience_ms(own));
    suspect->extra_patience_ms = longest_ms;
    suspect->example = pair;
    suspect->bytes.size = 0;
    suspect->noun = "earlier call";
    suspect->was_overtaken = true;
    suspect->was_swapped = false;
}

static void weigh(struct evidence *evidence, const struct pair *pair, struct fate earlier,
                  struct fate later)
{
    if (came_during(&pair->later, earlier)) {
        note_overtaking(evidence, *pair);
    } else if (came_during(&pair->earlier, later)) {
        note_overtaking(evidence, (struct pair){pair->rule, pair->process, pair->later,
                                                pair->earlier, pair->waiter});
    } else if (earlier.is_named && g_hash_table_contains(evidence->ways, way_of(pair))) {
        if (earlier.hold && pair->later.entry_ns > earlier.hold->end_ns)
            g_hash_table_add(evidence->kept, way_of(pair));
        else if (!evidence->suspect->doubt)
            suspect_doubt(evidence->suspect, "the other call does not depend on the delayed one");
    }
}

static void judge(struct suspect *suspect, const struct trial *trial, const struct fate *fates,
                  uint32_t thread)
{
    struct evidence evidence = {suspect, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                                g_hash_table_new(NULL, NULL)};
    ARRAY_FOREACH (pair, &suspect->pairs) {
        if (pair->earlier.name.thread != thread)
            continue;
        g_hash_table_add(evidence.sites, GUINT_TO_POINTER(pair->earlier.name.site));
        g_hash_table_add(evidence.ways, way_of(pair));
    }
    for (size_t i = 0; i < trial->pairs.count; i++)
        if (trial->pairs.items[i].rule == suspect->finding->rule)
            weigh(&evidence, &trial->pairs.items[i], fates[2 * i], fates[2 * i + 1]);
    if (!suspect->doubt && g_hash_table_size(evidence.kept) < g_hash_table_size(evidence.ways))
        suspect_doubt(suspect, "its calls did not meet again, so the program took another path");
    if (!suspect->doubt && g_hash_table_size(evidence.ways) &&
        trial->ending.kind == ENDING_TIMED_OUT)
        suspect_doubt(suspect, "the delayed run did not end");
    g_hash_table_unref(evidence.sites);
    g_hash_table_unref(evidence.ways);
    g_hash_table_unref(evidence.kept);
}

static void judge_all(suspect_list *suspects, struct trial *trial, uint32_t thread)
{
    if (trial->intervals.count)
        qsort(trial->intervals.items, trial->intervals.count, sizeof(struct step_report),
              compare_intervals);
    struct fate *fates = alloc_zeroed(2 * trial->pairs.count, sizeof *fates);
    for (size_t i = 0; i < trial->pairs.count; i++) {
        const struct pair *pair = &trial->pairs.items[i];
        fates[2 * i] = fate_of(trial, pair, pair->earlier.name);
        fates[2 * i + 1] = fate_of(trial, pair, pair->later.name);
    }
    ARRAY_FOREACH (suspect, suspects)
        if (takes_part(suspect))
            judge(suspect, trial, fates, thread);
    free(fates);
}

static void doubt_all(suspect_list *suspects, uint32_t thread, const char *doubt)
{
    ARRAY_FOREACH (suspect, suspects)
        ARRAY_FOREACH (pair, &suspect->pairs)
            if (takes_part(suspect) && pair->earlier.name.thread == thread)
                suspect_doubt(suspect, "%s", doubt);
}

static void delay_thread(struct trial_bench *bench, suspect_list *suspects, uint32_t thread)
{
    pair_list pairs = {0};
    ARRAY_FOREACH (suspect, suspects)
        ARRAY_FOREACH (pair, &suspect->pairs)
            if (takes_part(suspect) && pair->earlier.name.thread == thread)
                ARRAY_PUSH(&pairs, *pair);
    step_list steps = holds_for(&pairs);
    double seconds = 0;
    ARRAY_FOREACH (step, &steps)
        seconds += trial_step_seconds(step);
    struct trial trial = {steps.items, steps.count, "warnings, with one thread delayed",
                          .wants_pairs = true};
    if (steps.count > SCHEDULE_MOST_STEPS || seconds > trial_seconds_left(bench))
        doubt_all(suspects, thread, "delaying all of its calls would take longer than --max-time");
    else if (steps.count && trial_run(bench, &trial))
        judge_all(suspects, &trial, thread);
    else if (steps.count)
        doubt_all(suspects, thread, bench->obstacle);
    trial_free(&trial);
    ARRAY_FREE(&steps);
    ARRAY_FREE(&pairs);
}

static bool are_all_named(const pair_list *pairs)
{
    ARRAY_FOREACH (pair, pairs)
        if (!pair->earlier.name.occurrence || !pair->later.name.occurrence)
            return false;
    return pairs->count < MOST_ENCOUNTERS;
}

void delay_try(struct trial_bench *bench, suspect_list *suspects)
{
    ARRAY_FOREACH (suspect, suspects) {
        if (suspect->pairs.count)
            g_clear_pointer(&suspect->doubt, free);
        if (takes_part(suspect) && !are_all_named(&suspect->pairs))
            suspect_doubt(suspect, "it was seen too often to try each time");
    }
    thread_list threads = list_threads(suspects);
    ARRAY_FOREACH (thread, &threads)
        delay_thread(bench, suspects, *thread);
    ARRAY_FREE(&threads);
    ARRAY_FOREACH (suspect, suspects)
        if (takes_part(suspect))
            suspect_settle(suspect, PROOF_ORDERED, NULL,
                           "delaying one side delays the other too, so something unseen orders "
                           "them, such as an atomic or a pipe");
}
