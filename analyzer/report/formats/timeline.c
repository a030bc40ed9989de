/* Trace-event JSON for Perfetto, written as the graph goes by. Every time in it is the host's: a
 * slice on a queue's track spans the enqueue call, not the command's execution. */
#include "model/graph.h"
#include "report/core/advice.h"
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

struct event_track {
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

struct event_file {
    FILE *stream;
    const char *separator;
    uint64_t flows;
    /* Of the current process. */
    uint64_t pid, start_ns;
    struct revisit revisit;
    struct event_track *tracks;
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

static void begin_event(struct event_file *file, char phase, uint64_t track, uint64_t time_ns)
{
    time_ns += file->start_ns;
    fprintf(file->stream,
            "%s{\"ph\":\"%c\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64 ",\"ts\":%" PRIu64 ".%03u,",
            file->separator, phase, file->pid, track, time_ns / 1000, (unsigned)(time_ns % 1000));
    file->separator = ",\n";
}

/* Takes over `object`. */
static void write_event(struct event_file *file, char phase, uint64_t track, uint64_t time_ns,
                        json_t *object)
{
    char *fields = as_fields(object);
    begin_event(file, phase, track, time_ns);
    fprintf(file->stream, "%s}", fields);
    free(fields);
}

static struct event_track *find_track(struct event_file *file, uint32_t thread, uint32_t queue)
{
    uint64_t id = queue ? (uint64_t)FIRST_QUEUE_ID + queue : thread;
    struct event_track *track;
    HASH_FIND(hh, file->tracks, &id, sizeof id, track);
    if (track)
        return track;
    track = arena_keep(&file->arena, NEW(struct event_track));
    track->id = id;
    HASH_ADD(hh, file->tracks, id, sizeof id, track);
    json_t *name = queue ? json_sprintf("queue %" PRIu32 " (enqueue times)", queue)
                         : json_sprintf("thread %" PRIu32, thread);
    write_event(file, 'M', id, 0,
                json_pack("{ss s{so}}", "name", "thread_name", "args", "name", name));
    return track;
}

static const char *find_label(struct event_file *file, const struct graph_node *node,
                              bool is_on_queue)
{
    const char *call = node->call && *node->call      ? node->call
                       : node->kind == GRAPH_CALLBACK ? "callback"
                                                      : "host synchronisation";
    char *key = alloc_format("%d %" PRIu32 " %s %s", is_on_queue, node->stack, call,
                             node->kernel ? node->kernel : "");
    struct label *label;
    HASH_FIND_STR(file->labels, key, label);
    if (label) {
        free(key);
        return label->fields;
    }
    struct arena *arena = &file->arena;
    const char *kernel = arena_text(arena, node->kernel);
    label = arena_keep(arena, NEW(struct label));
    label->fields = arena_keep(
        arena,
        as_fields(json_pack(
            "{ss ss s{ss* ss*}}", "name", is_on_queue && kernel ? kernel : arena_text(arena, call),
            "cat", is_on_queue ? "command" : "call", "args", "kernel", kernel, "at",
            arena_keep(arena, symbols_locate(file->revisit.symbols, node->stack)))));
    arena_keep(arena, key);
    HASH_ADD_KEYPTR(hh, file->labels, key, strlen(key), label);
    return label->fields;
}

/* A call that never returned is a slice that only begins. */
static void write_slice(struct event_file *file, const struct event_track *track, uint64_t start_ns,
                        uint64_t end_ns, const char *label)
{
    begin_event(file, end_ns == TRACE_NEVER ? 'B' : 'X', track->id, start_ns);
    uint64_t duration = end_ns > start_ns ? end_ns - start_ns : 0;
    if (end_ns != TRACE_NEVER)
        fprintf(file->stream, "\"dur\":%" PRIu64 ".%03u,", duration / 1000,
                (unsigned)(duration % 1000));
    fprintf(file->stream, "%s}", label);
}

static void write_node(void *context, const struct graph_node *node)
{
    struct event_file *file = context;
    uint64_t start_ns = node->name.time_ns, end_ns = node->return_ns;
    write_slice(file, find_track(file, node->name.thread, 0), start_ns, end_ns,
                find_label(file, node, false));
    if (!node->name.queue)
        return;
    struct event_track *queue = find_track(file, 0, node->name.queue);
    queue->is_in_order = !node->queue_is_out_of_order;
    /* Slices of a track must nest, but two threads may be enqueueing at once. */
    if (start_ns < queue->busy_until_ns)
        end_ns = start_ns;
    else
        queue->busy_until_ns = end_ns;
    write_slice(file, queue, start_ns, end_ns, find_label(file, node, true));
}

static void write_flow_end(struct event_file *file, char phase, const char *name,
                           const struct event_track *track, uint64_t time_ns)
{
    begin_event(file, phase, track->id, time_ns);
    fprintf(file->stream, "\"name\":\"%s\",\"cat\":\"order\",\"id\":%" PRIu64 "%s}", name,
            file->flows, phase == 'f' ? ",\"bp\":\"e\"" : "");
}

static void write_edge(void *context, const struct graph_edge *edge)
{
    static const char *const names[] = {[GRAPH_QUEUE_ORDER] = "queue order",
                                        [GRAPH_EVENT] = "event",
                                        [GRAPH_HOST_SYNC] = "host synchronisation"};
    struct event_file *file = context;
    const struct event_track *from = find_track(file, edge->from.thread, edge->from.queue);
    const struct event_track *to = find_track(file, edge->to.thread, edge->to.queue);
    if (edge->kind == GRAPH_QUEUE_ORDER && from == to && to->is_in_order)
        return;
    uint64_t from_ns = edge->from.time_ns, to_ns = edge->to.time_ns;
    file->flows++;
    write_flow_end(file, 's', names[edge->kind], from, from_ns);
    if (from_ns <= to_ns) {
        write_flow_end(file, 'f', names[edge->kind], to, to_ns);
        return;
    }
    /* Perfetto drops a flow that ends before it starts, as to the waiter of a user event that is
     * set later. So both sides lead to a slice at the time of the setting. */
    write_slice(file, to, from_ns, from_ns, "\"name\":\"unblocked\",\"cat\":\"order\"");
    write_flow_end(file, 'f', names[edge->kind], to, from_ns);
    file->flows++;
    write_flow_end(file, 's', "waits until", to, to_ns);
    write_flow_end(file, 'f', "waits until", to, from_ns);
}

static void mark_finding(struct event_file *file, const struct finding *finding)
{
    for (size_t i = 0; i < finding->sites.count; i++) {
        const struct finding_site *site = &finding->sites.items[i];
        write_event(file, 'i', find_track(file, site->thread, site->queue)->id, site->time_ns,
                    json_pack("{so ss ss s{ss so so so so}}", "name",
                              json_sprintf("%s: %s", severity_name(finding->severity),
                                           rule_name(finding->rule)),
                              "cat", "finding", "s", "t", "args", "message", finding->message,
                              "site", json_from_text(summary_site(site)), "at",
                              json_from_text(summary_place(finding, i)), "fix",
                              json_from_text(advice_for(finding)), "count",
                              json_from_unsigned(finding->count)));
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
static void name_processes(struct event_file *file, const struct report *report)
{
    for (size_t i = 0; i < report->processes.count; i++) {
        const struct process *process = &report->processes.items[i];
        const char *command = *process->command ? process->command : "process";
        json_t *name = process->rank < 0
                           ? json_string(command)
                           : json_sprintf("rank %" PRId32 ": %s", process->rank, command);
        file->pid = unique_pid(report, i);
        write_event(file, 'M', 0, 0,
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

static void write_process(struct event_file *file, struct report *report, size_t index)
{
    if (!revisit_open(&file->revisit, report, index))
        return;
    file->pid = unique_pid(report, index);
    file->start_ns = delay_after_first(report, index);
    graph_walk(file->revisit.trace, &(struct graph_visitor){file, write_node, write_edge, NULL});
    ARRAY_FOREACH (finding, &report->findings)
        if (finding->process == index)
            mark_finding(file, finding);
    HASH_CLEAR(hh, file->tracks);
    HASH_CLEAR(hh, file->labels);
    arena_free(&file->arena);
    revisit_close(&file->revisit);
}

void timeline_write(struct report *report, FILE *stream)
{
    struct event_file file = {.stream = stream, .separator = "\n"};
    fputs("{\"traceEvents\":[", stream);
    name_processes(&file, report);
    for (size_t i = 0; i < report->processes.count; i++)
        write_process(&file, report, i);
    file.start_ns = 0;
    ARRAY_FOREACH (gap, &report->gaps)
        write_event(&file, 'i', 0, 0,
                    json_pack("{ss ss ss s{so}}", "name", "not checked", "cat", "gap", "s", "g",
                              "args", "reason", json_from_text(summary_gap(gap))));
    char *fields = as_fields(json_pack("{ss s{ss so}}", "displayTimeUnit", "ns", "otherData",
                                       "clock", "host times of calls; device times are unknown",
                                       "summary", json_from_text(summary_line(report))));
    fprintf(stream, "\n],%s}\n", fields);
    free(fields);
}
