#include "fixture.h"
#include "report/suppress/suppressions.h"

static struct finding race(const char *kernel, const char *launch, const char *fetch)
{
    struct finding finding = fixture_race(launch, fetch);
    finding.sites.items[0].kernel = finding_text(&finding, kernel);
    return finding;
}

/* Also checks that the baseline suppresses the finding that it was made from. */
static bool baseline_hides(struct finding today, struct finding later)
{
    struct report report = {0};
    fixture_add(&report, today, -1);
    const char *text = fixture_write(baseline_write, &report);
    struct suppressions list = {0};
    assert_null(suppressions_parse(&list, "baseline", text, strlen(text)));
    suppressions_apply(&list, &report);
    assert_int_equal(report.findings.count, 0);
    fixture_add(&report, later, -1);
    suppressions_apply(&list, &report);
    bool is_hidden = report.findings.count == 0;
    suppressions_free(&list);
    report_free(&report);
    return is_hidden;
}

static void it_survives_moved_lines(void **state)
{
    (void)state;
    assert_true(baseline_hides(race(NULL, "blur a.c:1, main a.c:9", "main a.c:10"),
                               race(NULL, "blur a.c:21, main a.c:29", "main a.c:30")));
    assert_true(baseline_hides(race("k", "main a.c:9", "main a.c:10"),
                               race("k", "main a.c:19", "main a.c:20")));
}

static void another_function_stays_visible(void **state)
{
    (void)state;
    assert_false(baseline_hides(race("k", "blur a.c:1, main a.c:9", "main a.c:10"),
                                race("k", "blur2 a.c:5, main a.c:11", "main a.c:12")));
}

static void main_and_lambdas_are_never_named(void **state)
{
    (void)state;
    assert_false(baseline_hides(race("k", "main a.c:9", "main a.c:10"),
                                race("k2", "main a.c:11", "main a.c:12")));
    assert_false(baseline_hides(race(NULL, "main a.c:9", "main a.c:10"),
                                race(NULL, "main a.c:99", "main a.c:100")));
    assert_false(baseline_hides(race(NULL, "operator() a.c:1, main a.c:9", "main a.c:10"),
                                race(NULL, "operator() a.c:2, main a.c:11", "main a.c:12")));
}

/* The fixture's program is /home/app. */
static void the_programs_own_name_is_never_named(void **state)
{
    (void)state;
    assert_false(baseline_hides(race("app", "main a.c:9", "main a.c:10"),
                                race("other", "main a.c:11", "main a.c:12")));
    assert_false(baseline_hides(race(NULL, "app a.c:1, main a.c:9", "main a.c:10"),
                                race(NULL, "main a.c:11", "main a.c:12")));
}

static void a_helper_that_all_launches_share_is_passed_over(void **state)
{
    (void)state;
    assert_false(
        baseline_hides(race("k", "launch a.c:1, main a.c:9", "launch a.c:1, main a.c:10"),
                       race("k2", "launch a.c:1, main a.c:11", "launch a.c:1, main a.c:12")));
}

static void awkward_names_are_still_suppressed(void **state)
{
    (void)state;
    static char endless[10000];
    memset(endless, 'k', sizeof endless - 1);
    const char *const names[] = {"a #b",      "^a*b$",      " a ",  "a\ndeadlock:*",
                                 "a\xff\033", "a\xc2\xa0z", endless};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_false(baseline_hides(race(names[i], "main a.c:1", "main a.c:2"),
                                    race("other", "main a.c:3", "main a.c:4")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_survives_moved_lines),
        cmocka_unit_test(another_function_stays_visible),
        cmocka_unit_test(main_and_lambdas_are_never_named),
        cmocka_unit_test(the_programs_own_name_is_never_named),
        cmocka_unit_test(a_helper_that_all_launches_share_is_passed_over),
        cmocka_unit_test(awkward_names_are_still_suppressed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
