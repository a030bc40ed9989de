/* Clocks against plain arrays, the reuse of timelines, and the limit on actors. */
#include "model/order/actor.h"
#include "model/order/clock_memo.h"
#include "model/order/clock_upkeep.h"
#include "unit.h"

enum { TIMELINES = 40, CLOCKS = 6 };

enum { WIDE = 1500 };

struct mirror {
    struct timelines timelines;
    struct timeline *axes[WIDE];
    uint32_t width;
    struct clock *clocks[CLOCKS];
    uint64_t expected[CLOCKS][WIDE];
};

static void check_clock(const struct mirror *mirror, uint32_t index)
{
    const struct clock *clock = mirror->clocks[index];
    uint64_t sum = 0;
    for (uint32_t i = 0; i < mirror->width; i++) {
        assert_int_equal(clock_reach(clock, mirror->axes[i]), mirror->expected[index][i]);
        sum += mirror->expected[index][i];
    }
    for (uint32_t i = 0; i < clock_width(clock); i++)
        sum -= clock_stamp(clock, i).at;
    assert_int_equal(sum, 0);
}

static void join_both(struct mirror *mirror, uint32_t to, uint32_t from,
                      const struct timeline *left_out)
{
    if (left_out)
        clock_join_except(&mirror->clocks[to], mirror->clocks[from], left_out, NULL);
    else
        clock_join(&mirror->clocks[to], mirror->clocks[from]);
    for (uint32_t i = 0; i < mirror->width; i++)
        if (mirror->axes[i] != left_out && mirror->expected[to][i] < mirror->expected[from][i])
            mirror->expected[to][i] = mirror->expected[from][i];
}

static void compare_with_arrays(uint32_t width, unsigned steps)
{
    struct random random = random_seeded(1);
    struct mirror *mirror = NEW(struct mirror);
    mirror->width = width;
    for (uint32_t i = 0; i < width; i++)
        mirror->axes[i] =
            timelines_advance(&mirror->timelines, (struct stamp){0}, TIMELINE_QUEUE, UINT32_MAX)
                .timeline;
    for (uint64_t step = 1; step < steps; step++) {
        uint32_t to = random_below(&random, CLOCKS), from = random_below(&random, CLOCKS);
        uint32_t action = random_below(&random, 16);
        if (action == 0) {
            clock_drop(mirror->clocks[to]);
            mirror->clocks[to] = NULL;
            memset(mirror->expected[to], 0, sizeof mirror->expected[to]);
        } else if (action == 1) {
            clock_compact(&mirror->clocks[to], 0);
        } else if (action < 6) {
            join_both(mirror, to, from,
                      action == 2 ? mirror->axes[random_below(&random, width)] : NULL);
        }
        for (uint32_t raised = 0; action >= 6 && raised <= width / 100; raised++) {
            uint32_t axis = random_below(&random, width);
            clock_raise(&mirror->clocks[to], (struct stamp){mirror->axes[axis], step});
            mirror->expected[to][axis] = step;
        }
        check_clock(mirror, from);
    }
    for (int i = 0; i < CLOCKS; i++)
        clock_drop(mirror->clocks[i]);
    clock_memo_free();
    assert_int_equal(clock_bytes, 0);
    timelines_free(&mirror->timelines);
    free(mirror);
}

static void narrow_clocks_match_arrays(__attribute__((unused)) void **state)
{
    compare_with_arrays(TIMELINES, 20000);
}

static void wide_clocks_match_arrays(__attribute__((unused)) void **state)
{
    compare_with_arrays(150, 3000);
    compare_with_arrays(200, 3000);
    compare_with_arrays(WIDE, 1000);
}

static void versions_of_a_wide_clock_share_their_nodes(__attribute__((unused)) void **state)
{
    struct timelines timelines = {0};
    struct clock *versions[WIDE] = {0};
    for (int i = 1; i < WIDE; i++) {
        clock_join(&versions[i], versions[i - 1]);
        clock_raise(&versions[i],
                    timelines_advance(&timelines, (struct stamp){0}, TIMELINE_QUEUE, 1));
    }
    assert_in_range(clock_bytes, 1, WIDE * 1024);
    for (int i = 0; i < WIDE; i++)
        clock_drop(versions[i]);
    timelines_free(&timelines);
}

static struct clock *wide_clock(struct timelines *timelines, struct stamp *stamps)
{
    struct clock *clock = NULL;
    for (int i = 0; i < WIDE; i++) {
        stamps[i] = timelines_advance(timelines, (struct stamp){0}, TIMELINE_QUEUE, 1);
        clock_raise(&clock, stamps[i]);
    }
    return clock;
}

/* As when each thread of one team learns what another team did. */
static void alike_joins_and_compactions_share_their_results(__attribute__((unused)) void **state)
{
    enum { THREADS = 200, MOST_BYTES_EACH = 16384, RETIRED = 100, LIVE = 2 * WIDE - RETIRED };
    struct timelines timelines = {0};
    struct stamp own[WIDE], foreign[WIDE];
    struct clock *team = wide_clock(&timelines, own), *news = wide_clock(&timelines, foreign);
    struct clock *clocks[THREADS];
    for (int i = WIDE - RETIRED; i < WIDE; i++)
        timelines_retire(&timelines, foreign[i].timeline);
    for (int i = 0; i < THREADS; i++) {
        struct stamp step = timelines_advance(&timelines, own[i], TIMELINE_QUEUE, 2);
        clocks[i] = clock_share(team);
        clock_raise(&clocks[i], step);
        clock_join(&clocks[i], news);
        clock_compact(&clocks[i], timelines.era);
        assert_in_range(clock_width(clocks[i]), LIVE, LIVE + 1);
        assert_true(clock_knows(clocks[i], step) && clock_knows(clocks[i], foreign[i]));
        assert_false(i > 0 && clock_knows(clocks[i - 1], step));
    }
    assert_in_range(clock_bytes, 1, THREADS * MOST_BYTES_EACH);
    for (int i = 0; i < THREADS; i++)
        clock_drop(clocks[i]);
    clock_drop(team);
    clock_drop(news);
    clock_memo_free();
    timelines_free(&timelines);
}

static void join_outside_lane(int count)
{
    struct timelines timelines = {0};
    struct stamp lanes[2], chains[WIDE];
    struct clock *all = NULL, *joined = NULL, *earlier = NULL;
    for (int i = 0; i < 2; i++)
        lanes[i] = timelines_advance(&timelines, (struct stamp){0}, TIMELINE_QUEUE, 1);
    for (int i = 0; i < count; i++) {
        chains[i] = timelines_extend_chain(&timelines, (struct stamp){0}, lanes[i % 2]);
        if (i % 6 == 1)
            clock_raise(&joined, chains[i]);
        chains[i] = timelines_extend_chain(&timelines, chains[i], lanes[i % 2]);
        if (i == count - 4) /* so that the rest lie in a patch */
            earlier = clock_share(all);
        clock_raise(&all, chains[i]);
    }
    clock_join_outside_lane(&joined, all, lanes[0].timeline);
    for (int i = 0; i < count; i++)
        assert_int_equal(clock_knows(joined, chains[i]), i % 2);
    clock_drop(earlier);
    clock_drop(all);
    clock_drop(joined);
    clock_memo_free();
    timelines_free(&timelines);
}

static void a_join_can_leave_out_the_chains_of_a_lane(__attribute__((unused)) void **state)
{
    join_outside_lane(TIMELINES);
    join_outside_lane(WIDE);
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
    clock_memo_free();
    timelines_free(&timelines);
}

static void only_living_actors_count_towards_the_limit(__attribute__((unused)) void **state)
{
    struct timelines timelines = {0};
    struct actors *actors = NEW(struct actors);
    for (uint32_t id = 1; id <= ACTORS_MAX_ALIVE; id++)
        assert_non_null(actors_step(actors, &timelines, id, id));
    const uint32_t late = ACTORS_MAX_ALIVE + 1;
    assert_null(actors_step(actors, &timelines, late, late));
    actors_end(actors, &timelines, actors_step(actors, &timelines, 1, late));
    assert_non_null(actors_step(actors, &timelines, late, late + 1));
    actors_free(actors);
    free(actors);
    timelines_free(&timelines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrow_clocks_match_arrays),
        cmocka_unit_test(wide_clocks_match_arrays),
        cmocka_unit_test(versions_of_a_wide_clock_share_their_nodes),
        cmocka_unit_test(alike_joins_and_compactions_share_their_results),
        cmocka_unit_test(a_join_can_leave_out_the_chains_of_a_lane),
        cmocka_unit_test(finished_timelines_are_reused_without_ordering_new_steps),
        cmocka_unit_test(narrowing_retires_the_oldest_and_counts_them),
        cmocka_unit_test(only_living_actors_count_towards_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
