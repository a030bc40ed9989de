#include "fixture.h"

static const char blur[] = "blur a.c:1 = launch(q1);, main a.c:9 = blur();";
static const char fetch[] = "main a.c:10 = read(q2);";
static const char moved_blur[] = "blur a.c:21 = launch( q1 );, main a.c:29 = blur();";
static const char moved_fetch[] = "main a.c:35 = read(q2);";

/* Also checks that the baseline hides all of the report that it was made from. */
static const char *baseline_of(struct report *today)
{
    const char *text = fixture_write(baseline_write, today);
    struct suppressions list = {0};
    assert_null(suppressions_parse(&list, "baseline", text, strlen(text)));
    suppressions_apply(&list, today);
    assert_int_equal(today->findings.count + today->gaps.count + today->unused_suppressions.count,
                     0);
    suppressions_free(&list);
    report_free(today);
    return text;
}

static void apply(const char *baseline, struct report *later)
{
    struct suppressions list = {0};
    assert_null(suppressions_parse(&list, "baseline", baseline, strlen(baseline)));
    suppressions_apply(&list, later);
    suppressions_free(&list);
}

static bool hides(struct finding today, struct finding later)
{
    struct report report = {0};
    fixture_add(&report, today, -1);
    const char *baseline = baseline_of(&report);
    fixture_add(&report, later, -1);
    apply(baseline, &report);
    bool is_hidden = report.findings.count == 0;
    report_free(&report);
    return is_hidden;
}

static void it_survives_moved_lines_another_order_and_another_severity(void **state)
{
    (void)state;
    struct finding later = fixture_race(moved_blur, moved_fetch);
    struct finding_site first = later.sites.items[0];
    later.sites.items[0] = later.sites.items[1];
    later.sites.items[1] = first;
    later.severity = SEVERITY_WARNING;
    assert_true(hides(fixture_race(blur, fetch), later));
}

static void it_survives_the_loss_of_the_sources(void **state)
{
    (void)state;
    assert_true(
        hides(fixture_race(blur, fetch), fixture_race("blur a.c:2, main a.c:19", "main a.c:20")));
}

static void another_race_through_the_same_function_stays_visible(void **state)
{
    (void)state;
    const char *const others[][2] = {
        {blur, "main a.c:10 = read(q3);"},
        {blur, "save a.c:40 = read(q2);, main a.c:10 = save();"},
        {"blur a.c:2 = launch(q3);, main a.c:9 = blur();", fetch},
        {"blur a.c:1 = launch(q1);, sharpen a.c:5 = blur();, main a.c:9 = sharpen();", fetch},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(hides(fixture_race(blur, fetch), fixture_race(others[i][0], others[i][1])));
}

static void another_rule_kernel_or_call_stays_visible(void **state)
{
    (void)state;
    struct finding others[] = {fixture_race(blur, fetch), fixture_race(blur, fetch),
                               fixture_race(blur, fetch)};
    others[0].rule = RULE_MAPPED_ACCESS;
    others[1].sites.items[0].kernel = "sharpen";
    others[2].sites.items[1].call = "clEnqueueCopyBuffer";
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(hides(fixture_race(blur, fetch), others[i]));
}

static void a_copy_of_the_known_lines_stays_visible(void **state)
{
    (void)state;
    for (int has_moved = 0; has_moved < 2; has_moved++) {
        struct report report = {0};
        fixture_add(&report, fixture_race(blur, fetch), -1);
        const char *baseline = baseline_of(&report);
        fixture_add(&report, fixture_race(moved_blur, moved_fetch), -1);
        fixture_add(&report, fixture_race(blur, has_moved ? moved_fetch : fetch), -1);
        apply(baseline, &report);
        assert_int_equal(report.findings.count, 1);
        if (!has_moved)
            assert_int_equal(report.findings.items->sites.items->stack->frames->line, 21);
        report_free(&report);
    }
}

static void it_lists_what_was_not_checked(void **state)
{
    (void)state;
    static char endless[10000];
    memset(endless, 'k', sizeof endless - 1);
    const char *const reasons[] = {
        "a #b",      "^a*b$",      " a ",   "a\ndeadlock:*",
        "a\xff\033", "a\xc2\xa0z", endless, "kernel k1 has a loop at line 12"};
    struct report report = {0};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        report_add_gap(&report, (struct gap){.reason = reasons[i]});
    const char *baseline = baseline_of(&report);
    report_add_gap(&report, (struct gap){.reason = "kernel k1 has a loop at line 40"});
    report_add_gap(&report, (struct gap){.reason = "kernel k2 has a loop at line 12"});
    apply(baseline, &report);
    assert_int_equal(report.gaps.count, 1);
    assert_holds(report.gaps.items->reason, "k2");
    assert_holds(fixture_write(text_write, &report), "; 1 not-checked line suppressed");
    report_free(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_survives_moved_lines_another_order_and_another_severity),
        cmocka_unit_test(it_survives_the_loss_of_the_sources),
        cmocka_unit_test(another_race_through_the_same_function_stays_visible),
        cmocka_unit_test(another_rule_kernel_or_call_stays_visible),
        cmocka_unit_test(a_copy_of_the_known_lines_stays_visible),
        cmocka_unit_test(it_lists_what_was_not_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
