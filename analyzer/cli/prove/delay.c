#include "cli/prove/delay.h"

#include "cli/prove/evidence.h"

/* The delays of a thread's first run are to take no longer than the larger of these, and those of
 * each further run twice as long. */
enum { LEAST_BUDGET_S = 4, BUDGET_IN_FIRST_RUNS = 3, MOST_RUNS_OF_THREAD = 5 };

typedef ARRAY(uint32_t) thread_list;

struct hearing {
    struct trial_bench *bench;
    suspect_list *suspects;
    GHashTable *borne_out; /* ways in which some run has shown the later call to wait */
    bool deals_anew;       /* a worker has made fewer calls under a delay */
};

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

size_t delay_usual_runs(const suspect_list *suspects)
{
    thread_list threads = list_threads(suspects);
    free(threads.items);
    return threads.count ? threads.count + 2 : 0;
}

size_t delay_most_runs(const suspect_list *suspects)
{
    return delay_usual_runs(suspects) * MOST_RUNS_OF_THREAD;
}

static bool is_wanted(const struct hearing *hearing, const struct pair *pair, uint32_t thread)
{
    if (thread == SCHEDULE_THREAD_A)
        return !g_hash_table_contains(hearing->borne_out, pair_way(pair));
    return thread == SCHEDULE_THREAD_ALL ? is_worker(pair->earlier.name.thread)
                                         : pair->earlier.name.thread == thread;
}

static pair_list pairs_of_thread(const struct hearing *hearing, uint32_t thread)
{
    pair_list pairs = {0};
    ARRAY_FOREACH (suspect, hearing->suspects) {
        for (size_t i = 0; takes_part(suspect) && i < suspect->pairs.count; i++) {
            struct pair pair = suspect->pairs.items[i];
            if (!is_wanted(hearing, &pair, thread))
                continue;
            pair.earlier.name.thread = thread;
            ARRAY_PUSH(&pairs, pair);
        }
    }
    if (thread == SCHEDULE_THREAD_ALL)
        holds_pool(&pairs);
    return pairs;
}

static GHashTable *open_ways(const suspect_list *suspects)
{
    GHashTable *ways = g_hash_table_new(NULL, NULL);
    ARRAY_FOREACH (suspect, suspects)
        for (size_t i = 0; takes_part(suspect) && i < suspect->pairs.count; i++)
            g_hash_table_add(ways, pair_way(&suspect->pairs.items[i]));
    return ways;
}

/* Of the suspects that these pairs belong to. It leaves no pair. */
static void give_up(suspect_list *suspects, pair_list *pairs, const char *doubt)
{
    GHashTable *ways = g_hash_table_new(NULL, NULL);
    ARRAY_FOREACH (pair, pairs)
        g_hash_table_add(ways, pair_way(pair));
    ARRAY_FOREACH (suspect, suspects)
        ARRAY_FOREACH (pair, &suspect->pairs)
            if (takes_part(suspect) && g_hash_table_contains(ways, pair_way(pair)))
                suspect_doubt(suspect, "%s", doubt);
    g_hash_table_unref(ways);
    ARRAY_FREE(pairs);
}

static void keep_ways(pair_list *pairs, GHashTable *ways)
{
    size_t kept = 0;
    ARRAY_FOREACH (pair, pairs)
        if (g_hash_table_contains(ways, pair_way(pair)))
            pairs->items[kept++] = *pair;
    pairs->count = kept;
}

/* Leaves in `pairs` what is to be tried again. A run that went wrong may have skipped calls; if a
 * race explains that, the next does without its delays. */
static void judge(const struct hearing *hearing, struct evidence *evidence, pair_list *pairs)
{
    bool has_found_race = false;
    ARRAY_FOREACH (suspect, hearing->suspects) {
        if (!takes_part(suspect))
            continue;
        evidence_against(evidence, suspect);
        has_found_race |= suspect->was_overtaken;
    }
    struct ending ending = evidence->trial->ending;
    bool has_failed = ending.kind == ENDING_TIMED_OUT ||
                      (ending.status && ending.status != hearing->bench->first_ending.status);
    GHashTable *ways = open_ways(hearing->suspects);
    if (has_found_race && (ending.status || evidence->lapses.cut.count)) {
        keep_ways(pairs, ways);
    } else if (has_failed) {
        give_up(hearing->suspects, pairs,
                ending.kind == ENDING_TIMED_OUT ? "the delayed run did not end"
                                                : "the program failed with one thread delayed");
    } else {
        ARRAY_FREE(pairs);
        /* With several threads delayed, that a call waits says nothing of what it waits for. */
        if (evidence->thread != SCHEDULE_THREAD_ALL)
            *pairs = evidence_for(evidence, ways, hearing->borne_out);
        evidence->is_repeat = true;
    }
    g_hash_table_unref(ways);
}

static const char *manner_of(const struct evidence *evidence)
{
    if (evidence->thread == SCHEDULE_THREAD_ALL)
        return "with each job delayed in turn";
    return evidence->is_repeat ? "with that thread delayed for longer" : "with one thread delayed";
}

static void delay_once(struct hearing *hearing, struct evidence *evidence, pair_list *pairs,
                       double budget_s)
{
    struct holds holds = holds_for(pairs, budget_s);
    double seconds = 0;
    ARRAY_FOREACH (step, &holds.steps)
        seconds += trial_step_seconds(step);
    struct trial trial = {holds.steps.items, holds.steps.count, "warnings", manner_of(evidence),
                          .wants_pairs = true};
    if (holds.steps.count > SCHEDULE_MOST_STEPS || seconds > trial_seconds_left(hearing->bench)) {
        give_up(hearing->suspects, pairs,
                "delaying all of its calls would take longer than --max-time");
    } else if (!trial_run(hearing->bench, &trial)) {
        give_up(hearing->suspects, pairs, hearing->bench->obstacle);
    } else {
        evidence->trial = &trial;
        evidence->holds = &holds;
        evidence->lapses = lapses_of(&trial);
        hearing->deals_anew |=
            is_worker(evidence->thread) && evidence->lapses.list.count < holds.calls.count;
        judge(hearing, evidence, pairs);
        lapses_free(&evidence->lapses);
    }
    trial_free(&trial);
    holds_free(&holds);
}

static void delay_thread(struct hearing *hearing, uint32_t thread)
{
    pair_list pairs = pairs_of_thread(hearing, thread);
    struct evidence evidence = {.thread = thread};
    double budget_s = MAX(LEAST_BUDGET_S, BUDGET_IN_FIRST_RUNS * hearing->bench->first_run_s);
    for (int run = 0; pairs.count && run < MOST_RUNS_OF_THREAD; run++)
        delay_once(hearing, &evidence, &pairs, budget_s * (1 << run));
    give_up(hearing->suspects, &pairs,
            "the other call came after each delay, but too late to tell");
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
    struct hearing hearing = {bench, suspects, .borne_out = g_hash_table_new(NULL, NULL)};
    thread_list threads = list_threads(suspects);
    ARRAY_FOREACH (thread, &threads)
        delay_thread(&hearing, *thread);
    ARRAY_FREE(&threads);
    /* A pool may give a delayed worker few jobs or none. So what is not borne out is tried on
     * whichever comes first, and then each job is delayed, whoever gets it. */
    delay_thread(&hearing, SCHEDULE_THREAD_A);
    if (hearing.deals_anew)
        delay_thread(&hearing, SCHEDULE_THREAD_ALL);
    pair_list unmet = pairs_of_thread(&hearing, SCHEDULE_THREAD_A);
    give_up(suspects, &unmet, "its calls did not meet again, so the program took another path");
    g_hash_table_unref(hearing.borne_out);
    ARRAY_FOREACH (suspect, suspects)
        if (takes_part(suspect))
            suspect_settle(suspect, PROOF_ORDERED, NULL,
                           "delaying one side delays the other too, so something unseen orders "
                           "them, such as an atomic or a pipe");
}
