/* Clocks against plain arrays, and the reuse of timelines. */
#include "model/order/clock.h"
#include "unit.h"

enum { TIMELINES = 40, CLOCKS = 6 };

static void joins_and_raises_match_arrays(__attribute__((unused)) void **state)
{
    struct random random = random_seeded(1);
    struct timelines timelines = {0};
    struct timeline *axes[TIMELINES];
    for (int i = 0; i < TIMELINES; i++)
        axes[i] =
            timelines_advance(&timelines, (struct stamp){0}, TIMELINE_QUEUE, UINT32_MAX).timeline;
    struct clock *clocks[CLOCKS] = {0};
    uint64_t expected[CLOCKS][TIMELINES] = {0};
    for (uint64_t step = 1; step < 20000; step++) {
        uint32_t to = random_below(&random, CLOCKS), from = random_below(&random, CLOCKS);
        uint32_t axis = random_below(&random, TIMELINES), action = random_below(&random, 16);
        if (action == 0) {
            clock_drop(clocks[to]);
            clocks[to] = NULL;
        } else if (action < 4) {
            clock_join(&clocks[to], clocks[from]);
        } else {
            clock_raise(&clocks[to], (struct stamp){axes[axis], step});
            expected[to][axis] = step;
        }
        for (int i = 0; i < TIMELINES && action < 4; i++)
            if (action == 0 || expected[to][i] < expected[from][i])
                expected[to][i] = action ? expected[from][i] : 0;
        for (int i = 0; i < TIMELINES; i++)
            assert_int_equal(clock_reach(clocks[from], axes[i]), expected[from][i]);
    }
    for (int i = 0; i < CLOCKS; i++)
        clock_drop(clocks[i]);
    timelines_free(&timelines);
}

static void a_join_can_leave_out_the_chains_of_a_lane(__attribute__((unused)) void **state)
{
    struct timelines timelines = {0};
    struct stamp lanes[2], chains[TIMELINES];
    struct clock *all = NULL, *joined = NULL;
    for (int i = 0; i < 2; i++)
        lanes[i] = timelines_advance(&timelines, (struct stamp){0}, TIMELINE_QUEUE, 1);
    for (int i = 0; i < TIMELINES; i++) {
        chains[i] = timelines_extend_chain(&timelines, (struct stamp){0}, lanes[i % 2]);
        if (i % 6 == 1)
            clock_raise(&joined, chains[i]);
        chains[i] = timelines_extend_chain(&timelines, chains[i], lanes[i % 2]);
        clock_raise(&all, chains[i]);
    }
    clock_join_outside_lane(&joined, all, lanes[0].timeline);
    for (int i = 0; i < TIMELINES; i++)
        assert_int_equal(clock_knows(joined, chains[i]), i % 2);
    clock_drop(all);
    clock_drop(joined);
    timelines_free(&timelines);
}

static void
finished_timelines_are_reused_without_ordering_new_steps(__attribute__((unused)) void **state)
{
    struct timelines timelines = {0};
    struct clock *clock = NULL;
    struct stamp first = timelines_advance(&timelines, (struct stamp){0}, TIMELINE_QUEUE, 1);
    timelines_note_completed(&timelines, first);
    for (uint64_t now = 2; now < 10 * TIMELINES_KEPT_FINISHED; now++) {
        struct stamp stamp = timelines_advance(&timelines, (struct stamp){0}, TIMELINE_QUEUE, now);
        assert_false(clock_knows(clock, stamp));
        clock_raise(&clock, stamp);
        timelines_note_completed(&timelines, stamp);
    }
    assert_true(clock_knows(NULL, first));
    assert_int_equal(timelines.all.count, TIMELINES_KEPT_FINISHED + 1);
    assert_int_equal(timelines.retired_unfinished, 0);
    clock_drop(clock);
    timelines_free(&timelines);
}

static void narrowing_retires_the_oldest_and_counts_them(__attribute__((unused)) void **state)
{
    struct timelines timelines = {0};
    struct clock *clock = NULL;
    struct stamp last = {0};
    for (uint64_t now = 1; now <= CLOCK_MAX_WIDTH + 1; now++) {
        last = timelines_advance(&timelines, (struct stamp){0}, TIMELINE_QUEUE, now);
        clock_raise(&clock, last);
    }
    clock_narrow(&clock, &timelines);
    assert_int_equal(clock_width(clock), CLOCK_MAX_WIDTH / 2);
    assert_int_equal(timelines.retired_unfinished, CLOCK_MAX_WIDTH / 2 + 1);
    assert_false(stamp_is_retired(last));
    clock_drop(clock);
    timelines_free(&timelines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_and_raises_match_arrays),
        cmocka_unit_test(a_join_can_leave_out_the_chains_of_a_lane),
        cmocka_unit_test(finished_timelines_are_reused_without_ordering_new_steps),
        cmocka_unit_test(narrowing_retires_the_oldest_and_counts_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
