#include "fixture.h"
#include "report/suppress/patterns.h"

#include <fnmatch.h>

static void add_race(struct report *report)
{
    struct finding race =
        fixture_race("clfftEnqueue enqueue.cpp:9 /usr/lib/libclFFT.so.2, dsp::apply_gain "
                     "/src/filter.c:58, main /src/main.c:31",
                     "main /src/main.c:34");
    race.sites.items[0].kernel = "scale";
    fixture_add(report, race, -1);
}

static bool suppresses(const char *text)
{
    struct suppressions list = {0};
    assert_null(suppressions_parse(&list, "s", text, strlen(text)));
    struct report report = {0};
    add_race(&report);
    suppressions_apply(&list, &report);
    assert_int_equal(report.findings.count + report.totals.suppressed, 1);
    bool is_gone = report.totals.suppressed == 1;
    report_free(&report);
    suppressions_free(&list);
    return is_gone;
}

static void expect_refusal(const char *text, size_t size, const char *expected)
{
    struct suppressions list = {0};
    char *error = suppressions_parse(&list, "known.supp", text, size);
    assert_string_equal(error, expected);
    free(error);
    suppressions_free(&list);
}

static void every_kind_of_name_matches(void **state)
{
    (void)state;
    const char *const patterns[] = {
        "^scale$",  "dsp::apply_gain", "^filter.c$",          "/src/*.c",
        "libclFFT", "^main.c:34$",     "clEnqueueReadBuffer", "*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        char *line = alloc_format("memory-race:%s", patterns[i]);
        assert_true(suppresses(line));
        free(line);
    }
    assert_true(suppresses("*:scale"));
    assert_true(suppresses("*:src/main.c:34"));
    assert_true(suppresses("*:main.c:3*"));
}

static void other_rules_and_names_do_not_match(void **state)
{
    (void)state;
    assert_false(suppresses("deadlock:*"));
    assert_false(suppresses("memory-race:^apply_gain"));
    assert_false(suppresses("memory-race:SCALE"));
    assert_false(suppresses("memory-race:^main.c:3$"));
    assert_false(suppresses("memory-race:main.c:3"));
    assert_false(suppresses("memory-race:34"));
    assert_false(suppresses("# memory-race:scale"));
}

static void a_name_that_one_rule_hides_stays_visible_for_another(void **state)
{
    (void)state;
    struct suppressions list = {0};
    assert_null(suppressions_parse(&list, "s", "memory-race:main", strlen("memory-race:main")));
    struct report report = {0};
    for (int i = 0; i < 3; i++)
        add_race(&report);
    report.findings.items[1].rule = RULE_DEADLOCK;
    suppressions_apply(&list, &report);
    assert_int_equal(report.totals.suppressed, 2);
    assert_int_equal(report.findings.items->rule, RULE_DEADLOCK);
    report_free(&report);
    suppressions_free(&list);
}

static void files_work_as_people_save_them(void **state)
{
    (void)state;
    assert_true(suppresses("\xef\xbb\xbfmemory-race:^scale$\r\n"));
    assert_true(suppresses("# one\r\r\n\n \t Memory-Race : ^scale$ \t\r\n"));
    assert_true(suppresses("# old Mac\rmemory-race:^scale$\r"));
    assert_true(suppresses("memory-race:^scale$  # until the next release"));
    assert_true(suppresses("memory-race:\xc2\xa0^scale$"));
}

static void patterns_agree_with_shell_wildcards(void **state)
{
    (void)state;
    struct random random = random_seeded(2);
    for (int round = 0; round < 20000; round++) {
        char body[8] = {0}, name[8] = {0}, pattern[12], wildcard[12];
        for (uint32_t i = 0, length = 1 + random_below(&random, 5); i < length; i++)
            body[i] = "ab*"[random_below(&random, 3)];
        for (uint32_t i = 0, length = random_below(&random, 7); i < length; i++)
            name[i] = "ab"[random_below(&random, 2)];
        bool start = random_below(&random, 2), end = random_below(&random, 2);
        snprintf(pattern, sizeof pattern, "%s%s%s", start ? "^" : "", body, end ? "$" : "");
        snprintf(wildcard, sizeof wildcard, "%s%s%s", start ? "" : "*", body, end ? "" : "*");
        assert_int_equal(suppression_matches(pattern, name), fnmatch(wildcard, name, 0) == 0);
    }
}

static void a_bad_line_is_refused_with_its_place_and_cause(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"# a\r\n\r\nscale", "known.supp:3: expected RULE:PATTERN, found 'scale'"},
        {"memory-rase:a", "known.supp:1: unknown rule 'memory-rase'; did you mean 'memory-race'?"},
        {"deadlock: ", "known.supp:1: no pattern after 'deadlock:'; '*' matches everything"},
        {"unchecked:", "known.supp:1: no pattern after 'unchecked:'; '*' matches everything"},
        {"finding:deadlock:12ab", "known.supp:1: expected finding:RULE:SIGNATURE as --format "
                                  "suppressions writes it, found 'finding:deadlock:12ab'"},
        {"finding:*:0123456789abcdef-01234567-01234567",
         "known.supp:1: unknown rule '*'; 'clrace explain' lists them"},
        {"deadlock:^", "known.supp:1: no pattern after 'deadlock:'; '*' matches everything"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    expect_refusal("\xff\xfem\0e\0", 6,
                   "known.supp:1: the line holds a NUL byte; save the file as UTF-8 text");
}

static void the_limits_are_enforced(void **state)
{
    (void)state;
    static char line[SUPPRESSIONS_MAX_LINE + 1];
    memset(line, 'x', sizeof line);
    expect_refusal(line, sizeof line, "known.supp:1: the line is longer than 4096 bytes");
    struct suppressions list = {0};
    char *error = suppressions_read(&list, "/dev/zero");
    assert_string_equal(error, "/dev/zero: a suppressions file may hold at most 4 MiB");
    free(error);
}

static void the_first_released_form_keeps_its_meaning(void **state)
{
    (void)state;
    struct suppressions list = {0};
    assert_null(suppressions_read(&list, SAMPLES "/version-1.supp"));
    assert_int_equal(list.lines.count, 9);
    struct report report = {0};
    add_race(&report);
    suppressions_apply(&list, &report);
    assert_int_equal(report.totals.suppressed, 1);
    assert_int_equal(report.unused_suppressions.count, 2);
    const char *text = fixture_write(text_write, &report);
    assert_holds(text, "deadlock:^main$");
    assert_holds(text, "memory-race:run::{lambda()#1}");
    assert_holds(text, "; 1 suppressed");
    report_free(&report);
    suppressions_free(&list);
}

static void add_gaps(struct report *report)
{
    report_add_gap(report, (struct gap){.reason = "the program came as a binary",
                                        .remedy = "empty the cache"});
    report_add_gap(report, (struct gap){.reason = "clrace does not model clFooEXT"});
}

static size_t gaps_left_by(const char *text)
{
    struct suppressions list = {0};
    assert_null(suppressions_parse(&list, "s", text, strlen(text)));
    struct report report = {0};
    add_gaps(&report);
    suppressions_apply(&list, &report);
    size_t left = report.gaps.count;
    assert_int_equal(left + report.suppressed_gaps, 2);
    report_free(&report);
    suppressions_free(&list);
    return left;
}

static void only_its_own_kind_of_line_hides_what_was_not_checked(void **state)
{
    (void)state;
    assert_int_equal(gaps_left_by(" Unchecked : clFoo*$ # ours"), 1);
    assert_int_equal(gaps_left_by("unchecked:*"), 0);
    assert_int_equal(gaps_left_by("unchecked:cache"), 2);
    assert_int_equal(gaps_left_by("*:*"), 2);
    assert_false(suppresses("unchecked:*"));
}

static void the_second_released_form_keeps_its_meaning(void **state)
{
    (void)state;
    struct suppressions list = {0};
    assert_null(suppressions_read(&list, SAMPLES "/version-2.supp"));
    struct report report = {0};
    add_race(&report);
    add_gaps(&report);
    struct finding barrier = {.rule = RULE_BARRIER_DIVERGENCE, .message = "only some reach it"};
    finding_add_site(&barrier, (struct finding_site){.role = "barrier", .kernel = "sum"});
    finding_set_source(&barrier, "sum.cl", 9, "barrier(CLK_LOCAL_MEM_FENCE);");
    finding_add_site(&barrier,
                     (struct finding_site){.role = "launch",
                                           .stack = fixture_stack("main a.c:2 = launch(sum);")});
    fixture_add(&report, barrier, -1);
    suppressions_apply(&list, &report);
    assert_int_equal(report.totals.suppressed, 2);
    assert_int_equal(report.suppressed_gaps, 1);
    assert_int_equal(report.unused_suppressions.count, 1);
    report_free(&report);
    suppressions_free(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_name_matches),
        cmocka_unit_test(other_rules_and_names_do_not_match),
        cmocka_unit_test(a_name_that_one_rule_hides_stays_visible_for_another),
        cmocka_unit_test(files_work_as_people_save_them),
        cmocka_unit_test(patterns_agree_with_shell_wildcards),
        cmocka_unit_test(a_bad_line_is_refused_with_its_place_and_cause),
        cmocka_unit_test(the_limits_are_enforced),
        cmocka_unit_test(the_first_released_form_keeps_its_meaning),
        cmocka_unit_test(only_its_own_kind_of_line_hides_what_was_not_checked),
        cmocka_unit_test(the_second_released_form_keeps_its_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
