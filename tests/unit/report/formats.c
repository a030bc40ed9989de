#include "fixture.h"
#include "report/core/manual.h"

#include <glib.h>
#include <jansson.h>

static report_writer *const writers[] = {text_write, json_write,     sarif_write,
                                         html_write, baseline_write, timeline_write};

static struct finding example(void)
{
    const struct stack *launch = fixture_stack("apply_gain filter.c:58, main main.c:31");
    const struct stack *read = fixture_stack("main main.c:34");
    struct finding race = {
        .rule = RULE_MEMORY_RACE, .severity = SEVERITY_ERROR, .count = 40, .edge_to = 1};
    finding_add_site(
        &race, (struct finding_site){.role = "write",
                                     .detail = "kernel scale, argument 0 'samples', bytes 0..4095",
                                     .call = "clEnqueueNDRangeKernel",
                                     .kernel = "scale",
                                     .thread = 4711,
                                     .queue = 1,
                                     .time_ns = 1000,
                                     .stack = launch});
    finding_set_source(&race, "scale.cl", 7, "\tsamples[i] *= gain;");
    finding_add_site(&race, (struct finding_site){.role = "read",
                                                  .detail = "clEnqueueReadBuffer, bytes 0..4095",
                                                  .thread = 4711,
                                                  .queue = 2,
                                                  .stack = read});
    finding_add_origin(&race, "buffer 3 (4096 bytes)", fixture_stack("main main.c:22"));
    finding_add_origin(&race, "queue 1", fixture_stack("main main.c:18"));
    finding_add_origin(&race, "queue 2", fixture_stack("main main.c:19"));
    finding_explain(&race, "a read can overtake the write it depends on",
                    "Nothing orders the two queues.",
                    (struct fix){.kind = FIX_ORDER_QUEUES,
                                 .first = {"launch", "queue 1", launch},
                                 .second = {"read", "queue 2", read}});
    return race;
}

static const char *write_one(report_writer *write, struct finding finding)
{
    struct report report = {0};
    fixture_add(&report, finding, -1);
    report.totals =
        (struct verdict_totals){.commands = 163, .queues = 2, .threads = 1, .launches = 40};
    const char *text = fixture_write(write, &report);
    report_free(&report);
    return text;
}

static void text_says_what_where_and_what_to_do(void **state)
{
    (void)state;
    assert_string_equal(
        write_one(text_write, example()),
        "error: memory-race: a read can overtake the write it depends on\n"
        "  write  kernel scale, argument 0 'samples', bytes 0..4095      queue 1, thread 4711\n"
        "         scale.cl:7          samples[i] *= gain;\n"
        "         filter.c:58 in apply_gain\n"
        "         main.c:31 in main\n"
        "  read   clEnqueueReadBuffer, bytes 0..4095                     queue 2, thread 4711\n"
        "         main.c:34 in main\n"
        "  buffer 3 (4096 bytes) was created at main.c:22; queue 1 at main.c:18, queue 2 at "
        "main.c:19\n"
        "  Nothing orders the two queues. Seen 40 times.\n"
        "  fix: take an event from the launch at filter.c:58, flush queue 1, and put the event in "
        "the wait\n"
        "       list of the read at main.c:34.\n"
        "\n"
        "clrace: 1 error, 0 warnings in 163 commands on 2 queues, 1 thread; all 40 launches "
        "analysed\n");
}

static void wrappers_are_folded_behind_the_users_frames(void **state)
{
    (void)state;
    const char *text =
        write_one(text_write,
                  fixture_race("inner plan.cpp:1 /usr/lib/libclFFT.so.2, clfftEnqueue plan.cpp:2 "
                               "/usr/lib/libclFFT.so.2, main a.c:3, start libc.c:4 /lib/libc.so.6",
                               "read /src/CL/opencl.hpp:7000, main a.c:5"));
    assert_holds(text, "a.c:3 in main\n         via clfftEnqueue in libclFFT.so.2\n");
    assert_holds(text, "a.c:5 in main\n         via read in opencl.hpp\n");
    assert_lacks(text, "inner");
    assert_lacks(text, "libc.c");
}

static void a_borrowed_stack_is_labelled(void **state)
{
    (void)state;
    struct finding race = fixture_race("^set a.c:1", "main a.c:2");
    race.sites.items->nearby_stack = fixture_stack("work a.c:8");
    assert_holds(write_one(text_write, race),
                 "the thread's next launch:\n           a.c:8 in work\n");
}

static struct finding divergence(const char *code)
{
    struct finding finding = {.rule = RULE_BARRIER_DIVERGENCE, .message = "only some reach it"};
    finding_add_site(&finding, (struct finding_site){.role = "barrier"});
    finding_set_source(&finding, "<source>", 9, code);
    finding_add_site(
        &finding,
        (struct finding_site){.role = "launch", .queue = 1, .stack = fixture_stack("main a.c:2")});
    return finding;
}

static void a_line_within_a_kernel_is_no_call_and_no_file(void **state)
{
    (void)state;
    assert_holds(write_one(text_write, divergence(NULL)), "\n  barrier  <source>:9\n");
    const char *sarif = write_one(sarif_write, divergence(NULL));
    assert_holds(sarif, "barrier (<source>:9)");
    assert_lacks(sarif, "%3Csource");
}

static void sarif_takes_no_code_for_a_placeholder(void **state)
{
    (void)state;
    assert_holds(write_one(sarif_write, divergence("int sums[4] = {0};")), "int sums[4] = {{0}};");
}

static void a_script_comes_first(void **state)
{
    (void)state;
    const char *stack =
        "native ext.c:1, call /usr/lib/python3/dist-packages/cl.py:9, work app.py:7";
    const char *text = write_one(text_write, fixture_race(stack, stack));
    assert_holds(text, "app.py:7 in work\n         ext.c:1 in native\n");
    assert_lacks(text, "cl.py");
}

static void json_has_the_promised_fields(void **state)
{
    (void)state;
    json_t *root = json_loads(write_one(json_write, example()), 0, NULL);
    int schema, count, thread, time_ns, line, commands, unused, truncated;
    const char *rule, *severity, *call, *function, *file, *module, *other;
    assert_int_equal(json_unpack(root, "{si s[{ss ss si ss ss s[{ss si si s[{ss ss si ss}]}]}]}",
                                 "schema", &schema, "findings", "rule", &rule, "severity",
                                 &severity, "count", &count, "message", &other, "fix", &other,
                                 "sites", "call", &call, "thread", &thread, "time_ns", &time_ns,
                                 "stack", "function", &function, "file", &file, "line", &line,
                                 "module", &module),
                     0);
    assert_int_equal(json_unpack(root, "{s{si si si si si si si sb}}", "summary", "calls", &unused,
                                 "commands", &commands, "threads", &unused, "queues", &unused,
                                 "launches", &unused, "launches_without_source", &unused,
                                 "suppressed", &unused, "truncated", &truncated),
                     0);
    char *values =
        alloc_format("%d %s %s %d %s %d %d %s %s:%d %s %d %d", schema, rule, severity, count, call,
                     thread, time_ns, function, file, line, module, commands, truncated);
    assert_string_equal(values, "1 memory-race error 40 clEnqueueNDRangeKernel 4711 1000 "
                                "apply_gain filter.c:58 /home/app 163 0");
    free(values);
    json_decref(root);
}

static void every_format_shows_what_was_not_checked(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        struct report report = {0};
        report_add_gap(&report, (struct gap){.reason = "no source",
                                             .remedy = "empty the cache",
                                             .unit = "launch",
                                             .count = 2});
        report_add_gap(&report, (struct gap){.reason = "no source",
                                             .remedy = "empty the cache",
                                             .unit = "launch",
                                             .count = 1});
        const char *text = fixture_write(writers[i], &report);
        assert_holds(text, writers[i] == json_write ? "\"count\": 3"
                                                    : "3 launches: no source; empty the cache");
        report_free(&report);
    }
}

static void hostile_text_stays_inert_in_every_format(void **state)
{
    (void)state;
    const char *evil = "</script><!--\033]0;x\a\xff\"\\\n[a](b)@@data@@";
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        struct finding race = example();
        finding_add_site(&race, (struct finding_site){
                                    .role = evil, .detail = evil, .call = evil, .kernel = evil});
        finding_set_source(&race, evil, 1, evil);
        finding_add_origin(&race, evil, fixture_stack("main a.c:1"));
        finding_explain(&race, evil, evil, (struct fix){.kind = FIX_ADVICE, .subject = evil});
        const char *text = write_one(writers[i], race);
        assert_true(g_utf8_validate(text, -1, NULL));
        assert_null(strpbrk(text, "\033\a"));
        assert_lacks(text, "\n[a]");
        if (writers[i] == html_write)
            assert_lacks(text, "<!--");
        if (writers[i] == sarif_write)
            assert_lacks(text, "[a](b)@@data@@.");
        json_t *parsed = json_loads(text, 0, NULL);
        assert_int_equal(parsed != NULL, *text == '{');
        json_decref(parsed);
    }
}

static void a_verdict_needs_no_trace(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        struct finding finding = {.rule = RULE_BARRIER_DIVERGENCE, .message = "only some reach it"};
        finding_add_site(&finding, (struct finding_site){.role = "barrier"});
        finding_set_source(&finding, "k.cl", 4, NULL);
        struct verdict verdict = {0};
        ARRAY_PUSH(&verdict.findings, finding);
        struct report report = {.subject = "1 kernel"};
        report_add_verdict(&report, &verdict, NULL);
        report_merge_findings(&report);
        assert_holds(fixture_write(writers[i], &report),
                     writers[i] == timeline_write ? "1 warning in 1 kernel" : "k.cl");
        report_free(&report);
    }
}

static void a_note_has_its_stack_in_every_report(void **state)
{
    (void)state;
    report_writer *const reports[] = {text_write, json_write, sarif_write, html_write};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        struct verdict verdict = {0};
        struct finding *remark = verdict_add_remark(&verdict);
        const struct stack *stack = fixture_stack("submit queue.c:9, outer_caller main.c:4");
        finding_add_site(remark, (struct finding_site){.role = "failed", .stack = stack});
        finding_explain(remark, "an enqueue failed", NULL, (struct fix){0});
        struct report report = {.subject = "1 kernel"};
        report_add_verdict(&report, &verdict, NULL);
        assert_holds(fixture_write(reports[i], &report), "outer_caller");
        report_free(&report);
    }
}

static void every_rule_has_a_page(void **state)
{
    (void)state;
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        char *summary = manual_summary(rule), *page = manual_plain_text(rule);
        assert_true(g_str_has_prefix(page, rule_name(rule)));
        assert_true(g_str_has_suffix(summary, "."));
        assert_holds(page, "\nWhat it cannot see\n");
        assert_lacks(page, "```");
        free(summary);
        free(page);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_says_what_where_and_what_to_do),
        cmocka_unit_test(wrappers_are_folded_behind_the_users_frames),
        cmocka_unit_test(a_borrowed_stack_is_labelled),
        cmocka_unit_test(a_line_within_a_kernel_is_no_call_and_no_file),
        cmocka_unit_test(sarif_takes_no_code_for_a_placeholder),
        cmocka_unit_test(a_script_comes_first),
        cmocka_unit_test(json_has_the_promised_fields),
        cmocka_unit_test(every_format_shows_what_was_not_checked),
        cmocka_unit_test(hostile_text_stays_inert_in_every_format),
        cmocka_unit_test(a_verdict_needs_no_trace),
        cmocka_unit_test(a_note_has_its_stack_in_every_report),
        cmocka_unit_test(every_rule_has_a_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
