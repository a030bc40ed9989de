/* How long calls are delayed, and what a delayed run is taken to show. Times are made up. */
#include "cli/prove/evidence.h"
#include "unit.h"

enum { WORKER = 1, FILL = 0xf, READ = 0xa, PID = 7, BUDGET_S = 4 };

static uint64_t ns(uint64_t ms)
{
    return ms * NS_PER_MS;
}

/* A worker's fill, and the main thread's read, before which that made no call since `idle_ms`. */
static struct pair pair_at(uint32_t job, uint64_t fill_ms, uint64_t idle_ms, uint64_t read_ms)
{
    struct pair pair =
        pair_of(RULE_MEMORY_RACE, (struct encounter){PID, {WORKER, ns(fill_ms)}, {0, ns(read_ms)}});
    pair.earlier.name = (struct call_name){0, FILL, WORKER, job};
    pair.later.name = (struct call_name){0, READ, 0, job};
    pair.earlier.entry_ns = ns(fill_ms);
    pair.later.entry_ns = ns(read_ms);
    pair.later.idle_ns = ns(idle_ms);
    return pair;
}

static uint32_t hold_of(const struct holds *holds, uint32_t job)
{
    ARRAY_FOREACH (step, &holds->steps)
        if (step->kind == STEP_HIDE && job - step->calls[0].occurrence < step->repeats)
            return step->patience_ms;
    return 0;
}

static void a_hold_outlasts_twice_the_time_that_the_other_thread_was_away(void **state)
{
    (void)state;
    pair_list pairs = {0};
    ARRAY_PUSH(&pairs, pair_at(1, 9000, 0, 10000));
    struct holds holds = holds_for(&pairs, BUDGET_S);
    assert_in_range(hold_of(&holds, 1), 20000, 21000);
    holds_free(&holds);
    ARRAY_FREE(&pairs);
}

static void many_results_share_a_budget_but_a_sleep_gets_its_due(void **state)
{
    (void)state;
    enum { JOBS = 1000, SLEEPER = 500, SLEEP_MS = 300 };
    pair_list pairs = {0};
    for (uint32_t job = 1; job <= JOBS; job++) {
        uint64_t read_ms = JOBS + job + (job >= SLEEPER ? SLEEP_MS : 0);
        ARRAY_PUSH(&pairs, pair_at(job, job, read_ms - (job == SLEEPER ? SLEEP_MS : 1), read_ms));
    }
    struct holds holds = holds_for(&pairs, BUDGET_S);
    uint64_t total_ms = 0;
    for (uint32_t job = 1; job <= JOBS; job++) {
        assert_true(hold_of(&holds, job) > (job == SLEEPER ? 2 * SLEEP_MS : 0));
        total_ms += hold_of(&holds, job);
    }
    assert_true(total_ms < 20000 && holds.steps.count <= SCHEDULE_MOST_STEPS);
    holds_free(&holds);
    ARRAY_FREE(&pairs);
}

static void tell(struct trial *trial, enum news_kind kind, uint64_t begin_ms, uint64_t end_ms,
                 bool is_foreign)
{
    ARRAY_PUSH(&trial->intervals, (struct step_report){.pid = PID,
                                                       .news = {.kind = kind,
                                                                .thread = WORKER,
                                                                .occurrence = 1,
                                                                .is_foreign = is_foreign,
                                                                .begin_ns = ns(begin_ms),
                                                                .end_ns = ns(end_ms)}});
}

struct delayed_run {
    bool is_repeat, is_foreign;
    uint64_t found_ms, read_ms; /* the delays last 1000 ms, from 0 and from the first of these */
    enum { BORNE_OUT, AGAIN, OVERTAKEN } expected;
};

static void check_run(struct delayed_run run)
{
    struct finding finding = {.rule = RULE_MEMORY_RACE};
    struct suspect suspect = {&finding, SUSPECT_COMMANDS, pair_at(1, 0, 0, 100), .noun = "fill"};
    ARRAY_PUSH(&suspect.pairs, suspect.example);
    struct holds holds = holds_for(&suspect.pairs, BUDGET_S);
    struct trial trial = {holds.steps.items, .step_count = holds.steps.count};
    tell(&trial, NEWS_DELAYING, 0, 0, false);
    tell(&trial, NEWS_LASTED, 0, 1000, false);
    tell(&trial, NEWS_REVEALED, run.found_ms, run.found_ms + 1000, run.is_foreign);
    ARRAY_PUSH(&trial.pairs, pair_at(1, 1000, 0, run.read_ms));
    struct evidence evidence = {&trial, &holds, lapses_of(&trial), WORKER, run.is_repeat};
    GHashTable *ways = g_hash_table_new(NULL, NULL), *borne_out = g_hash_table_new(NULL, NULL);
    g_hash_table_add(ways, pair_way(&suspect.example));

    evidence_against(&evidence, &suspect);
    pair_list again = evidence_for(&evidence, ways, borne_out);
    assert_int_equal(suspect.was_overtaken, run.expected == OVERTAKEN);
    assert_int_equal(g_hash_table_size(borne_out), run.expected == BORNE_OUT);
    assert_int_equal(again.count, run.expected == AGAIN);
    ARRAY_FOREACH (pair, &again)
        assert_true(pair->patience_ms >= 2 * (run.read_ms - run.found_ms));

    ARRAY_FREE(&again);
    g_hash_table_unref(ways);
    g_hash_table_unref(borne_out);
    lapses_free(&evidence.lapses);
    trial_free(&trial);
    holds_free(&holds);
    suspect_free(&suspect);
}

static void only_a_call_that_twice_comes_soon_after_the_delay_has_waited(void **state)
{
    (void)state;
    check_run((struct delayed_run){false, false, 1001, 1500, OVERTAKEN});
    check_run((struct delayed_run){false, false, 1001, 2002, AGAIN});
    check_run((struct delayed_run){true, false, 1001, 2002, BORNE_OUT});
    check_run((struct delayed_run){true, false, 1001, 5000, AGAIN});
}

static void a_reader_that_finishes_the_queue_must_have_waited_for_the_enqueue(void **state)
{
    (void)state;
    check_run((struct delayed_run){true, true, 1001, 2002, BORNE_OUT});
    check_run((struct delayed_run){true, true, 4000, 5001, AGAIN});
    /* On the worker itself that time is a slow kernel's. */
    check_run((struct delayed_run){true, false, 4000, 5001, BORNE_OUT});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hold_outlasts_twice_the_time_that_the_other_thread_was_away),
        cmocka_unit_test(many_results_share_a_budget_but_a_sleep_gets_its_due),
        cmocka_unit_test(only_a_call_that_twice_comes_soon_after_the_delay_has_waited),
        cmocka_unit_test(a_reader_that_finishes_the_queue_must_have_waited_for_the_enqueue)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
