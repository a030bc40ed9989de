#include "report/html/graphs.h"

#include "report/core/revisit.h"
#include "report/html/neighbourhood.h"
#include "report/html/recent_nodes.h"

/* This bounds time, memory and the file. */
enum { MOST_GRAPHS = 500 };

typedef ARRAY(struct finding *) finding_choice;

static bool lies_among_calls(const struct finding *finding, bool is_note)
{
    return finding->sites.count > 0 && (is_note || rule_scope(finding->rule) != SCOPE_KERNEL_CODE);
}

static void keep_sketches(struct drawing_walk *walk, const finding_choice *chosen,
                          struct symbols *symbols)
{
    for (size_t i = 0; i < chosen->count; i++) {
        struct finding *finding = chosen->items[i];
        json_t *graph = neighbourhood_describe(walk, i, symbols);
        finding->sketch = graph ? arena_keep(&finding->arena, json_dumps(graph, JSON_COMPACT)) : "";
        json_decref(graph);
    }
    neighbourhood_end(walk);
}

static void sketch_process(struct report *report, size_t process, const page_entries *entries)
{
    finding_choice chosen = {0};
    ARRAY_FOREACH (entry, entries)
        if (entry->finding->process == process && !entry->finding->sketch)
            ARRAY_PUSH(&chosen, entry->finding);
    struct revisit revisit;
    if (chosen.count && revisit_open(&revisit, report, process)) {
        struct drawing_walk *walk = neighbourhood_begin(chosen.items, chosen.count, 0);
        struct graph_visitor visitor = neighbourhood_visitor(walk);
        graph_walk(revisit.trace, &visitor);
        keep_sketches(walk, &chosen, revisit.symbols);
        revisit_close(&revisit);
    }
    ARRAY_FREE(&chosen);
}

void graphs_attach(struct report *report, const page_entries *entries)
{
    static const char bare[] = "Only its own calls are drawn, and no order among them";
    page_entries chosen = {0};
    ARRAY_FOREACH (entry, entries) {
        if (!lies_among_calls(entry->finding, entry->is_note))
            continue;
        if (chosen.count < MOST_GRAPHS)
            ARRAY_PUSH(&chosen, *entry);
        else
            json_object_set_new(entry->value, "undrawn",
                                json_sprintf("%s: to keep the page small, the calls around are "
                                             "kept for the first %d findings.",
                                             bare, MOST_GRAPHS));
    }
    for (size_t process = 0; process < report->processes.count; process++)
        sketch_process(report, process, &chosen);
    ARRAY_FOREACH (entry, &chosen) {
        const char *sketch = entry->finding->sketch;
        if (sketch && *sketch)
            json_object_set_new(entry->value, "graph", json_loads(sketch, 0, NULL));
        else
            json_object_set_new(entry->value, "undrawn",
                                json_sprintf("%s: that part of the trace was gone.", bare));
    }
    ARRAY_FREE(&chosen);
}

struct sketcher {
    struct graph_visitor visitor;
    struct recent_nodes recent;
    struct symbols *symbols;
    struct report scratch; /* as in struct revisit */
    size_t sketch_count;
    uint64_t looked_at, looked_ns; /* the number and the time of the latest node at the last look */
};

static void remember_node(void *recent, const struct graph_node *node)
{
    recent_nodes_add(recent, node);
}

static void remember_edge(void *recent, const struct graph_edge *edge)
{
    recent_nodes_add_edge(recent, *edge);
}

static void remember_return(void *recent, struct graph_name name, uint64_t return_ns)
{
    struct recent_node *node = recent_nodes_find(recent, name);
    if (node)
        node->graph.return_ns = return_ns;
}

struct sketcher *sketcher_new(struct trace *trace, struct file_search *search)
{
    struct sketcher *sketcher = NEW(struct sketcher);
    *sketcher = (struct sketcher){
        .visitor = {&sketcher->recent, remember_node, remember_edge, remember_return},
        .recent = recent_nodes_new()};
    sketcher->symbols = symbols_new(trace, search, &sketcher->scratch);
    return sketcher;
}

const struct graph_visitor *sketcher_visitor(const struct sketcher *sketcher)
{
    return &sketcher->visitor;
}

static void choose_before(finding_choice *chosen, finding_list *list, bool are_notes,
                          uint64_t time_ns)
{
    ARRAY_FOREACH (finding, list) {
        bool is_due = !finding->sketch && finding->message && lies_among_calls(finding, are_notes);
        ARRAY_FOREACH (site, &finding->sites)
            is_due &= site->time_ns <= time_ns;
        if (is_due)
            ARRAY_PUSH(chosen, finding);
    }
}

static void sketch_before(struct sketcher *sketcher, struct verdict *verdict, uint64_t time_ns)
{
    finding_choice chosen = {0};
    choose_before(&chosen, &verdict->findings, false, time_ns);
    choose_before(&chosen, &verdict->remarks, true, time_ns);
    if (chosen.count > MOST_GRAPHS - sketcher->sketch_count)
        chosen.count = MOST_GRAPHS - sketcher->sketch_count;
    sketcher->sketch_count += chosen.count;
    if (chosen.count) {
        const struct recent_nodes *recent = &sketcher->recent;
        uint64_t number = recent_nodes_oldest(recent);
        struct drawing_walk *walk = neighbourhood_begin(
            chosen.items, chosen.count, recent_nodes_at(recent, number)->commands_before);
        struct graph_visitor visitor = neighbourhood_visitor(walk);
        for (; number < recent->seen; number++) {
            const struct recent_node *node = recent_nodes_at(recent, number);
            visitor.node(walk, &node->graph);
            for (size_t i = 0; i < node->edge_count; i++)
                visitor.edge(walk, &node->edges[i]);
        }
        keep_sketches(walk, &chosen, sketcher->symbols);
    }
    ARRAY_FREE(&chosen);
}

/* A finding waits for one more look, so that the calls after it are there too. */
void sketcher_keep_up(struct sketcher *sketcher, struct verdict *so_far)
{
    if (sketcher->recent.seen < sketcher->looked_at + RECENT_NODES / 16)
        return;
    sketch_before(sketcher, so_far, sketcher->looked_ns);
    sketcher->looked_at = sketcher->recent.seen;
    sketcher->looked_ns = recent_nodes_latest_ns(&sketcher->recent);
}

void sketcher_finish(struct sketcher *sketcher, struct verdict *verdict)
{
    sketch_before(sketcher, verdict, TRACE_NEVER);
    symbols_free(sketcher->symbols);
    report_free(&sketcher->scratch);
    recent_nodes_free(&sketcher->recent);
    free(sketcher);
}
