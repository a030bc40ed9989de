#include "fixture.h"

static const char launch[] = "launch a.c:10, main a.c:30", fetch[] = "main a.c:31";

static size_t count_after_merging(struct finding first, struct finding second)
{
    struct report report = {0};
    fixture_add(&report, first, 0);
    fixture_add(&report, second, 1);
    report_merge_findings(&report);
    size_t count = report.findings.count;
    report_free(&report);
    return count;
}

static void sites_may_come_in_either_order(void **state)
{
    (void)state;
    struct finding swapped = fixture_race(launch, fetch);
    struct finding_site first = swapped.sites.items[0];
    swapped.sites.items[0] = swapped.sites.items[1];
    swapped.sites.items[1] = first;
    assert_int_equal(count_after_merging(fixture_race(launch, fetch), swapped), 1);
}

static void other_callers_rules_and_kernels_stay_apart(void **state)
{
    (void)state;
    assert_int_equal(count_after_merging(fixture_race(launch, fetch),
                                         fixture_race("launch a.c:10, main a.c:40", fetch)),
                     2);
    struct finding other = fixture_race(launch, fetch);
    other.rule = RULE_MAPPED_ACCESS;
    assert_int_equal(count_after_merging(fixture_race(launch, fetch), other), 2);
    other = fixture_race(launch, fetch);
    other.sites.items[0].kernel = "blur";
    assert_int_equal(count_after_merging(fixture_race(launch, fetch), other), 2);
}

static void a_lone_caller_matches_its_whole_stack(void **state)
{
    (void)state;
    assert_int_equal(
        count_after_merging(fixture_race("^launch a.c:10", fetch), fixture_race(launch, fetch)), 1);
    assert_int_equal(
        count_after_merging(fixture_race("^launch a.c:11", fetch), fixture_race(launch, fetch)), 2);
}

static void a_finding_is_news_once_and_again_if_it_gets_worse(void **state)
{
    (void)state;
    static const struct {
        const char *stack;
        enum severity severity;
        bool is_news;
    } turns[] = {{"^launch a.c:10", SEVERITY_WARNING, true},
                 {launch, SEVERITY_WARNING, false},
                 {launch, SEVERITY_ERROR, true},
                 {"^launch a.c:10", SEVERITY_ERROR, false},
                 {"launch a.c:11, main a.c:30", SEVERITY_WARNING, true}};
    struct likeness *likeness = likeness_new();
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        struct finding finding = fixture_race(turns[i].stack, fetch);
        finding.severity = turns[i].severity;
        assert_int_equal(likeness_is_news(likeness, &finding), turns[i].is_news);
        finding_clear(&finding);
    }
    likeness_free(likeness);
}

static void script_lines_tell_sites_apart(void **state)
{
    (void)state;
    const char *one = "enqueue wrap.cpp:5 /usr/lib/_cl.so, work app.py:7";
    const char *two = "enqueue wrap.cpp:5 /usr/lib/_cl.so, work app.py:8";
    assert_int_equal(count_after_merging(fixture_race(one, one), fixture_race(one, two)), 2);
    assert_int_equal(count_after_merging(fixture_race(one, two), fixture_race(one, two)), 1);
}

static size_t count_of_stacks(const char *one, const char *other)
{
    return count_after_merging(fixture_race(one, fetch), fixture_race(other, fetch));
}

static void the_turns_of_a_recursion_are_one_place(void **state)
{
    (void)state;
    const char *once = "leaf a.c:1, split a.c:5, main a.c:9";
    assert_int_equal(
        count_of_stacks(once, "leaf a.c:1, split a.c:5, split a.c:6, split a.c:7, main a.c:9"), 1);
    assert_int_equal(
        count_of_stacks(once, "leaf a.c:1, split a.c:5, other a.c:20, split a.c:7, main a.c:9"), 1);
    /* Cut off at the limit of depth. */
    assert_int_equal(count_of_stacks(once, "leaf a.c:1, split a.c:5, split a.c:6"), 1);
    assert_int_equal(count_of_stacks(once, "leaf a.c:1, split a.c:4, split a.c:5, main a.c:9"), 2);
    assert_int_equal(count_of_stacks(once, "leaf a.c:1, split a.c:5, split a.c:6, main a.c:10"), 2);
    assert_int_equal(count_of_stacks("operator() a.c:1, operator() a.c:5, main a.c:9",
                                     "operator() a.c:1, operator() a.c:6, main a.c:9"),
                     2);
}

static void what_a_callback_interrupts_is_no_part_of_it(void **state)
{
    (void)state;
    const char *alone = "done a.c:1, run pocl.c:1 /usr/lib/libpocl.so.2";
    assert_int_equal(
        count_of_stacks(alone, "done a.c:1, set pocl.c:2 /usr/lib/libpocl.so.2, main a.c:9"), 1);
    assert_int_equal(count_of_stacks(alone, "done a.c:1, main a.c:9"), 1);
    assert_int_equal(count_of_stacks(alone, "done a.c:2, main a.c:9"), 2);
}

static void counts_add_up_and_the_worst_severity_wins(void **state)
{
    (void)state;
    struct report report = {0};
    const int32_t ranks[] = {6, 0, 1, 2, 3};
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        struct finding finding = fixture_race(launch, fetch);
        finding.count = 8;
        finding.severity = ranks[i] == 2 ? SEVERITY_ERROR : SEVERITY_WARNING;
        finding.explanation = ranks[i] == 2 ? "Proven." : "Perhaps.";
        fixture_add(&report, finding, ranks[i]);
    }
    report_merge_findings(&report);
    assert_int_equal(report.findings.count, 1);
    assert_int_equal(report.findings.items->severity, SEVERITY_ERROR);
    assert_int_equal(report.processes.items[report.findings.items->process].rank, 2);
    assert_holds(fixture_write(text_write, &report), "Proven. Seen 40 times in ranks 0-3, 6.");
    report_free(&report);
}

static void errors_come_before_warnings(void **state)
{
    (void)state;
    struct report report = {0};
    struct finding warning = fixture_race(launch, fetch), error = fixture_race(launch, fetch);
    warning.severity = SEVERITY_WARNING;
    error.rule = RULE_DEADLOCK;
    fixture_add(&report, warning, -1);
    fixture_add(&report, error, -1);
    report_merge_findings(&report);
    assert_int_equal(report.findings.items[0].rule, RULE_DEADLOCK);
    assert_int_equal(report.findings.items[1].severity, SEVERITY_WARNING);
    report_free(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sites_may_come_in_either_order),
        cmocka_unit_test(other_callers_rules_and_kernels_stay_apart),
        cmocka_unit_test(a_lone_caller_matches_its_whole_stack),
        cmocka_unit_test(a_finding_is_news_once_and_again_if_it_gets_worse),
        cmocka_unit_test(script_lines_tell_sites_apart),
        cmocka_unit_test(the_turns_of_a_recursion_are_one_place),
        cmocka_unit_test(what_a_callback_interrupts_is_no_part_of_it),
        cmocka_unit_test(counts_add_up_and_the_worst_severity_wins),
        cmocka_unit_test(errors_come_before_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
