/* Trace-event JSON for Perfetto, written as the graph goes by. Every time in it is the host's: a
 * slice on a queue's track spans the enqueue call, not the command's execution. */
#include "model/graph.h"
#include "report/core/revisit.h"
#include "report/core/summary.h"
#include "report/formats/formats.h"
#include "report/formats/json.h"

#include <inttypes.h>
#include <string.h>
#include <uthash.h>

/* Above any id that Linux gives out, and apart: Perfetto takes a thread with the id of any process
 * for that process's own. */
enum { FIRST_QUEUE_ID = 1 << 23, FIRST_MADE_UP_PID = 1 << 30 };

struct track {
    uint64_t id;
    uint64_t busy_until_ns;
    bool is_in_order;
    UT_hash_handle hh;
};

/* The fields that all slices of one call at one stack share, as JSON without its braces. */
struct label {
    char *fields;
    UT_hash_handle hh;
};

struct timeline {
    FILE *stream;
    const char *separator;
    uint64_t flows;
    /* Of the current process. */
    uint64_t pid, start_ns;
    struct revisit revisit;
    struct track *tracks;
    struct label *labels;
    struct arena arena;
};

/* Takes over `object`. */
static char *as_fields(json_t *object)
{
    char *fields = json_dumps(object, JSON_COMPACT | JSON_EMBED);
    if (!fields)
        alloc_failed();
    json_decref(object);
    return fields;
}

static void begin_event(struct timeline *timeline, char phase, uint64_t track, uint64_t time_ns)
{
    time_ns += timeline->start_ns;
    fprintf(timeline->stream,
            "%s{\"ph\":\"%c\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64 ",\"ts\":%" PRIu64 ".%03u,",
            timeline->separator, phase, timeline->pid, track, time_ns / 1000,
            (unsigned)(time_ns % 1000));
    timeline->separator = ",\n";
}

/* Takes over `object`. */
static void write_event(struct timeline *timeline, char phase, uint64_t track, uint64_t time_ns,
                        json_t *object)
{
    char *fields = as_fields(object);
    begin_event(timeline, phase, track, time_ns);
    fprintf(timeline->stream, "%s}", fields);
    free(fields);
}

static struct track *find_track(struct timeline *timeline, uint32_t thread, uint32_t queue)
{
    uint64_t id = queue ? (uint64_t)FIRST_QUEUE_ID + queue : thread;
    struct track *track;
    HASH_FIND(hh, timeline->tracks, &id, sizeof id, track);
    if (track)
        return track;
    track = arena_keep(&timeline->arena, NEW(struct track));
    track->id = id;
    HASH_ADD(hh, timeline->tracks, id, sizeof id, track);
    json_t *name = queue ? json_sprintf("queue %" PRIu32 " (enqueue times)", queue)
                         : json_sprintf("thread %" PRIu32, thread);
    write_event(timeline, 'M', id, 0,
                json_pack("{ss s{so}}", "name", "thread_name", "args", "name", name));
    return track;
}

static const char *find_label(struct timeline *timeline, const struct graph_node *node,
                              bool is_on_queue)
{
    const char *call = node->call && *node->call      ? node->call
                       : node->kind == GRAPH_CALLBACK ? "callback"
                                                      : "host synchronisation";
    char *key = alloc_format("%d %" PRIu32 " %s %s", is_on_queue, node->stack, call,
                             node->kernel ? node->kernel : "");
    struct label *label;
    HASH_FIND_STR(timeline->labels, key, label);
    if (label) {
        free(key);
        return label->fields;
    }
    struct arena *arena = &timeline->arena;
    const char *kernel = arena_text(arena, node->kernel);
    label = arena_keep(arena, NEW(struct label));
    label->fields = arena_keep(
        arena,
        as_fields(json_pack("{ss ss s{ss* ss*}}", "name",
                            is_on_queue && kernel ? kernel : arena_text(arena, call), "cat",
                            is_on_queue ? "command" : "call", "args", "kernel", kernel, "at",
                            arena_keep(arena, revisit_locate(&timeline->revisit, node->stack)))));
    arena_keep(arena, key);
    HASH_ADD_KEYPTR(hh, timeline->labels, key, strlen(key), label);
    return label->fields;
}

/* A call that never returned is a slice that only begins. */
static void write_slice(struct timeline *timeline, const struct track *track, uint64_t start_ns,
                        uint64_t end_ns, const char *label)
{
    begin_event(timeline, end_ns == TRACE_NEVER ? 'B' : 'X', track->id, start_ns);
    uint64_t duration = end_ns > start_ns ? end_ns - start_ns : 0;
    if (end_ns != TRACE_NEVER)
        fprintf(timeline->stream, "\"dur\":%" PRIu64 ".%03u,", duration / 1000,
                (unsigned)(duration % 1000));
    fprintf(timeline->stream, "%s}", label);
}

static void write_node(void *context, const struct graph_node *node)
{
    struct timeline *timeline = context;
    uint64_t start_ns = node->name.time_ns, end_ns = node->return_ns;
    write_slice(timeline, find_track(timeline, node->name.thread, 0), start_ns, end_ns,
                find_label(timeline, node, false));
    if (!node->name.queue)
        return;
    struct track *queue = find_track(timeline, 0, node->name.queue);
    queue->is_in_order = !node->queue_is_out_of_order;
    /* Slices of a track must nest, but two threads may be enqueueing at once. */
    if (start_ns < queue->busy_until_ns)
        end_ns = start_ns;
    else
        queue->busy_until_ns = end_ns;
    write_slice(timeline, queue, start_ns, end_ns, find_label(timeline, node, true));
}

static void write_flow_end(struct timeline *timeline, char phase, const char *name,
                           const struct track *track, uint64_t time_ns)
{
    begin_event(timeline, phase, track->id, time_ns);
    fprintf(timeline->stream, "\"name\":\"%s\",\"cat\":\"order\",\"id\":%" PRIu64 "%s}", name,
            timeline->flows, phase == 'f' ? ",\"bp\":\"e\"" : "");
}

static void write_edge(void *context, const struct graph_edge *edge)
{
    static const char *const names[] = {[GRAPH_QUEUE_ORDER] = "queue order",
                                        [GRAPH_EVENT] = "event",
                                        [GRAPH_HOST_SYNC] = "host synchronisation"};
    struct timeline *timeline = context;
    const struct track *from = find_track(timeline, edge->from.thread, edge->from.queue);
    const struct track *to = find_track(timeline, edge->to.thread, edge->to.queue);
    if (edge->kind == GRAPH_QUEUE_ORDER && from == to && to->is_in_order)
        return;
    uint64_t from_ns = edge->from.time_ns, to_ns = edge->to.time_ns;
    timeline->flows++;
    write_flow_end(timeline, 's', names[edge->kind], from, from_ns);
    if (from_ns <= to_ns) {
        write_flow_end(timeline, 'f', names[edge->kind], to, to_ns);
        return;
    }
    /* Perfetto drops a flow that ends before it starts, as to the waiter of a user event that is
     * set later. So both sides lead to a slice at the time of the setting. */
    write_slice(timeline, to, from_ns, from_ns, "\"name\":\"unblocked\",\"cat\":\"order\"");
    write_flow_end(timeline, 'f', names[edge->kind], to, from_ns);
    timeline->flows++;
    write_flow_end(timeline, 's', "waits until", to, to_ns);
    write_flow_end(timeline, 'f', "waits until", to, from_ns);
}

static void mark_finding(struct timeline *timeline, const struct finding *finding)
{
    for (size_t i = 0; i < finding->site_count; i++) {
        const struct site *site = &finding->sites[i];
        write_event(
            timeline, 'i', find_track(timeline, site->thread, site->queue)->id, site->time_ns,
            json_pack(
                "{so ss ss s{ss so so ss* so}}", "name",
                json_sprintf("%s: %s", severity_name(finding->severity), rule_name(finding->rule)),
                "cat", "finding", "s", "t", "args", "message", finding->message, "site",
                json_from_text(summary_site(site)), "at", json_from_text(summary_place(finding, i)),
                "fix", finding->fix, "count", json_from_unsigned(finding->count)));
    }
}

/* Processes on different hosts may have one id. */
static uint64_t unique_pid(const struct report *report, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (report->processes.items[i].pid == report->processes.items[index].pid)
            return FIRST_MADE_UP_PID + index;
    return report->processes.items[index].pid;
}

/* Perfetto forgets a thread when it first meets a process with that id, so these come first. */
static void name_processes(struct timeline *timeline, const struct report *report)
{
    for (size_t i = 0; i < report->processes.count; i++) {
        const struct process *process = &report->processes.items[i];
        const char *command = *process->command ? process->command : "process";
        json_t *name = process->rank < 0
                           ? json_string(command)
                           : json_sprintf("rank %" PRId32 ": %s", process->rank, command);
        timeline->pid = unique_pid(report, i);
        write_event(timeline, 'M', 0, 0,
                    json_pack("{ss s{so}}", "name", "process_name", "args", "name", name));
    }
}

/* Each trace counts time from its own beginning. */
static uint64_t delay_after_first(const struct report *report, size_t index)
{
    uint64_t own = report->processes.items[index].created_unix_ns, first = own;
    ARRAY_FOREACH (process, &report->processes)
        if (process->created_unix_ns && process->created_unix_ns < first)
            first = process->created_unix_ns;
    return own - first;
}

static void write_process(struct timeline *timeline, struct report *report, size_t index)
{
    if (!revisit_open(&timeline->revisit, report, index))
        return;
    timeline->pid = unique_pid(report, index);
    timeline->start_ns = delay_after_first(report, index);
    graph_walk(timeline->revisit.trace, &(struct graph_visitor){timeline, write_node, write_edge});
    ARRAY_FOREACH (finding, &report->findings)
        if (finding->process == index)
            mark_finding(timeline, finding);
    HASH_CLEAR(hh, timeline->tracks);
    HASH_CLEAR(hh, timeline->labels);
    arena_free(&timeline->arena);
    revisit_close(&timeline->revisit);
}

void timeline_write(struct report *report, FILE *stream)
{
    struct timeline timeline = {.stream = stream, .separator = "\n"};
    fputs("{\"traceEvents\":[", stream);
    name_processes(&timeline, report);
    for (size_t i = 0; i < report->processes.count; i++)
        write_process(&timeline, report, i);
    timeline.start_ns = 0;
    ARRAY_FOREACH (gap, &report->gaps)
        write_event(&timeline, 'i', 0, 0,
                    json_pack("{ss ss ss s{so}}", "name", "not checked", "cat", "gap", "s", "g",
                              "args", "reason", json_from_text(summary_gap(gap))));
    char *fields = as_fields(json_pack("{ss s{ss so}}", "displayTimeUnit", "ns", "otherData",
                                       "clock", "host times of calls; device times are unknown",
                                       "summary", json_from_text(summary_line(report))));
    fprintf(stream, "\n],%s}\n", fields);
    free(fields);
}
