/* The formats that read the trace again. */
#include "fixture.h"
#include "report/html/graphs.h"
#include "writer.h"

enum { THREAD = 4711, FIRST_QUEUE = 0x1000, EVENT = 0x9000, STEP_NS = 100, LONG_RUN = 70000 };

struct script {
    struct trace_writer *writer;
    uint64_t now_ns;
};

static uint64_t add(struct script *script, struct trace_record record)
{
    record.actor = 1;
    record.thread = THREAD;
    record.entry_ns = script->now_ns += STEP_NS;
    record.return_ns = record.entry_ns + STEP_NS / 2;
    writer_add(script->writer, &record);
    return record.entry_ns;
}

static uint64_t enqueue(struct script *script, uint64_t queue, uint64_t event, uint64_t awaited)
{
    return add(script, (struct trace_record){.kind = TRACE_ENQUEUE,
                                             .function = "clEnqueueFillBuffer",
                                             .enqueue = {.queue = FIRST_QUEUE + queue,
                                                         .event = event,
                                                         .waits = {&awaited, awaited != 0}}});
}

/* The write is on queue 1. The read, on queue 2, waits for the wrong command: one on queue 3, after
 * which come `distance` others there. */
static struct report make_report(size_t distance)
{
    const char *path = fixture_file("drawing.clrace", NULL);
    struct script script = {writer_open(path), 0};
    for (uint64_t queue = 1; queue <= 3; queue++)
        add(&script,
            (struct trace_record){.kind = TRACE_CREATE,
                                  .function = "clCreateCommandQueue",
                                  .create.object = {TRACE_OBJECT_QUEUE, FIRST_QUEUE + queue}});
    struct finding race = fixture_race("main a.c:1", "main a.c:2");
    race.sites.items[0].time_ns = enqueue(&script, 1, 0, 0);
    enqueue(&script, 3, EVENT, 0);
    for (size_t i = 0; i < distance; i++)
        enqueue(&script, 3, 0, 0);
    race.sites.items[1].time_ns = enqueue(&script, 2, 0, EVENT);
    add(&script, (struct trace_record){
                     .kind = TRACE_FINISH, .function = "clFinish", .queue = FIRST_QUEUE + 2});
    writer_close(script.writer);
    struct report report = {0};
    fixture_add(&report, race, -1);
    report.processes.items->trace_path = path;
    return report;
}

static json_int_t number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && strcmp(value, text) == 0;
}

static size_t count_edges(const json_t *graph, json_int_t from_queue, json_int_t to_queue)
{
    const json_t *nodes = json_object_get(graph, "nodes"), *edge;
    size_t index, count = 0;
    json_array_foreach (json_object_get(graph, "edges"), index, edge)
        count +=
            number(json_array_get(nodes, (size_t)number(edge, "from")), "queue") == from_queue &&
            number(json_array_get(nodes, (size_t)number(edge, "to")), "queue") == to_queue;
    return count;
}

static void the_neighbourhood_stays_small_however_far_apart_the_sites_are(void **state)
{
    (void)state;
    const size_t distances[] = {0, 10, LONG_RUN};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        struct report report = make_report(distances[i]);
        json_t *findings = json_pack("[{}]");
        struct page_entry entry = {report.findings.items, json_array_get(findings, 0), false};
        graphs_attach(&report, &(page_entries){&entry, 1, 1});
        const json_t *graph = json_object_get(json_array_get(findings, 0), "graph");
        const json_t *nodes = json_object_get(graph, "nodes");
        assert_in_range(json_array_size(nodes), 4, 8);
        assert_int_equal(number(json_array_get(nodes, 1), "commands_before"), distances[i] + 2);
        assert_int_equal(count_edges(graph, 3, 2), 1);
        assert_int_equal(count_edges(graph, 2, 0), 1);
        assert_int_equal(count_edges(graph, 1, 2), 0);
        json_decref(findings);
        report_free(&report);
    }
}

static size_t count_events(const json_t *timeline, const char *phase, const char *category)
{
    const json_t *event;
    size_t index, count = 0;
    json_array_foreach (json_object_get(timeline, "traceEvents"), index, event)
        count += has_text(event, "ph", phase) && has_text(event, "cat", category);
    return count;
}

static void the_timeline_has_slices_flows_and_marks(void **state)
{
    (void)state;
    struct report report = make_report(10);
    json_t *timeline = json_loads(fixture_write(timeline_write, &report), 0, NULL);
    assert_int_equal(count_events(timeline, "X", "command"), 13);
    assert_int_equal(count_events(timeline, "X", "call"), 17);
    /* The wait list and clFinish; an in-order queue's own order needs no arrows. */
    assert_int_equal(count_events(timeline, "s", "order"), 2);
    assert_int_equal(count_events(timeline, "f", "order"), 2);
    assert_int_equal(count_events(timeline, "i", "finding"), 2);
    json_decref(timeline);
    report_free(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_neighbourhood_stays_small_however_far_apart_the_sites_are),
        cmocka_unit_test(the_timeline_has_slices_flows_and_marks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
