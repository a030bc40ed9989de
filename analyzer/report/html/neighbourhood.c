#include "report/html/neighbourhood.h"

#include "base/words.h"
#include "model/graph.h"
#include "report/core/revisit.h"

#include <glib.h>
#include <string.h>
#include <uthash.h>

enum {
    HISTORY = 1 << 16, /* nodes that are remembered in case a site follows */
    NEIGHBOURS = 2,    /* before a site on its thread and its queue, and after it on its thread */
    MOST_EDGES = 4,    /* into a node, and out of a site */
    MOST_SITES = 12,
    FARTHEST_RETURN = 256 /* nodes of other threads between a call and its return */
};

struct node {
    struct graph_node graph; /* its names are interned */
    uint64_t commands_before;
    struct graph_edge edges[MOST_EDGES];
    size_t edge_count;
};

/* A node that some drawing may need, or an end of an edge that had already been forgotten. */
struct kept_node {
    struct node_key {
        uint64_t thread, time_ns;
    } key;
    struct node node;
    bool is_forgotten;
    ARRAY(struct drawing *) site_of;
    size_t followers;
    UT_hash_handle hh;
};

struct drawing {
    const struct finding *finding;
    ARRAY(struct kept_node *) nodes;
};

struct watch {
    struct drawing *drawing;
    size_t wanted;
};

/* The drawings that wait for the next nodes on a thread or a queue. */
struct watched_lane {
    uint64_t key;
    ARRAY(struct watch) watches;
    UT_hash_handle hh;
};

struct drawing_walk {
    struct node *history;
    uint64_t seen, commands;
    struct kept_node *kept;
    struct watched_lane *lanes;
    GStringChunk *names;
    struct arena arena;
};

static struct kept_node *find_kept(const struct drawing_walk *walk, struct graph_name name)
{
    struct node_key key;
    memset(&key, 0, sizeof key); /* its bytes are hashed */
    key.thread = name.thread;
    key.time_ns = name.time_ns;
    struct kept_node *kept;
    HASH_FIND(hh, walk->kept, &key, sizeof key, kept);
    return kept;
}

static struct node *remembered(const struct drawing_walk *walk, uint64_t number)
{
    return &walk->history[number % HISTORY];
}

static uint64_t oldest(const struct drawing_walk *walk)
{
    return walk->seen > HISTORY ? walk->seen - HISTORY : 0;
}

static struct node *recall(const struct drawing_walk *walk, struct graph_name name)
{
    uint64_t low = oldest(walk), high = walk->seen;
    if (high > low && remembered(walk, high - 1)->graph.name.time_ns > name.time_ns) {
        while (low < high) {
            uint64_t middle = low + (high - low) / 2;
            if (remembered(walk, middle)->graph.name.time_ns <= name.time_ns)
                low = middle + 1;
            else
                high = middle;
        }
    }
    /* The name may be that of a return, so the call that was running then is as good. */
    for (uint64_t number = high; number > oldest(walk) && high - number < FARTHEST_RETURN;
         number--) {
        struct node *node = remembered(walk, number - 1);
        if (node->graph.name.thread == name.thread &&
            (node->graph.name.time_ns == name.time_ns || node->graph.return_ns == name.time_ns))
            return node;
    }
    return NULL;
}

static struct kept_node *keep(struct drawing_walk *walk, struct graph_name name)
{
    struct kept_node *kept = find_kept(walk, name);
    const struct node *node = kept ? NULL : recall(walk, name);
    if (node)
        kept = find_kept(walk, name = node->graph.name);
    if (kept)
        return kept;
    kept = arena_keep(&walk->arena, NEW(struct kept_node));
    *kept = (struct kept_node){.key = {name.thread, name.time_ns},
                               .node = node ? *node : (struct node){.graph.name = name},
                               .is_forgotten = !node};
    HASH_ADD(hh, walk->kept, key, sizeof kept->key, kept);
    return kept;
}

static size_t position(const struct drawing *drawing, const struct kept_node *kept)
{
    size_t index = 0;
    while (index < drawing->nodes.count && drawing->nodes.items[index] != kept)
        index++;
    return index;
}

static struct kept_node *draw(struct drawing_walk *walk, struct drawing *drawing,
                              struct graph_name name)
{
    struct kept_node *kept = keep(walk, name);
    if (position(drawing, kept) == drawing->nodes.count)
        ARRAY_PUSH(&drawing->nodes, kept);
    return kept;
}

/* Most other calls only make, query or release things. */
static bool bears_on(const struct graph_node *node, const struct finding *finding)
{
    if (node->kind != GRAPH_CALL)
        return true;
    if (node->kernel)
        return rule_scope(finding->rule) == SCOPE_HOST_CALLS;
    return g_strcmp0(node->call, "clFlush") == 0 ||
           g_strcmp0(node->call, "clSetUserEventStatus") == 0;
}

static uint64_t lane_key(struct graph_name name, bool of_queue)
{
    return of_queue ? (uint64_t)name.queue << 32 : name.thread;
}

static struct watched_lane *find_lane(const struct drawing_walk *walk, uint64_t key)
{
    struct watched_lane *lane;
    HASH_FIND(hh, walk->lanes, &key, sizeof key, lane);
    return lane;
}

static void surround(struct drawing_walk *walk, struct drawing *drawing, struct graph_name site,
                     bool on_queue)
{
    uint64_t key = lane_key(site, on_queue);
    size_t found = 0;
    for (uint64_t number = walk->seen - 1; number > oldest(walk) && found < NEIGHBOURS; number--) {
        const struct graph_node *node = &remembered(walk, number - 1)->graph;
        if (lane_key(node->name, on_queue) == key && bears_on(node, drawing->finding)) {
            const struct node *drawn = &draw(walk, drawing, node->name)->node;
            for (size_t i = 0; node->kind == GRAPH_SYNC && i < drawn->edge_count; i++)
                draw(walk, drawing, drawn->edges[i].from);
            found++;
        }
    }
    struct watched_lane *lane = find_lane(walk, key);
    if (!lane) {
        lane = arena_keep(&walk->arena, NEW(struct watched_lane));
        lane->key = key;
        HASH_ADD(hh, walk->lanes, key, sizeof key, lane);
    }
    ARRAY_PUSH(&lane->watches, (struct watch){drawing, on_queue ? 1 : NEIGHBOURS});
}

static void feed_watches(struct drawing_walk *walk, const struct graph_node *node, bool on_queue)
{
    struct watched_lane *lane = find_lane(walk, lane_key(node->name, on_queue));
    for (size_t i = lane ? lane->watches.count : 0; i-- > 0;) {
        struct watch *watch = &lane->watches.items[i];
        if (!bears_on(node, watch->drawing->finding))
            continue;
        draw(walk, watch->drawing, node->name);
        if (--watch->wanted == 0)
            *watch = lane->watches.items[--lane->watches.count];
    }
}

static const char *intern(struct drawing_walk *walk, const char *name)
{
    return name && *name ? g_string_chunk_insert_const(walk->names, name) : NULL;
}

static void visit_node(void *context, const struct graph_node *graph)
{
    struct drawing_walk *walk = context;
    /* What a thread learns just before a call may bear that call's name. */
    struct node *node = walk->seen ? remembered(walk, walk->seen - 1) : NULL;
    if (!node || node->graph.name.time_ns != graph->name.time_ns ||
        node->graph.name.thread != graph->name.thread) {
        node = remembered(walk, walk->seen++);
        node->edge_count = 0;
    }
    node->graph = *graph;
    node->graph.call = intern(walk, graph->call);
    node->graph.kernel = intern(walk, graph->kernel);
    node->commands_before = walk->commands;
    walk->commands += graph->kind == GRAPH_COMMAND;
    bool has_queue = graph->name.queue != 0;
    for (int on_queue = 0; on_queue <= has_queue; on_queue++)
        feed_watches(walk, graph, on_queue);
    struct kept_node *kept = find_kept(walk, graph->name);
    if (!kept)
        return;
    kept->node = *node;
    kept->is_forgotten = false;
    ARRAY_FOREACH (drawing, &kept->site_of)
        for (int on_queue = 0; on_queue <= has_queue; on_queue++)
            surround(walk, *drawing, graph->name, on_queue);
}

/* When a site has an edge, its other end is drawn too, on whatever lane. */
static void visit_edge(void *context, const struct graph_edge *given)
{
    struct drawing_walk *walk = context;
    struct graph_edge edge = *given;
    const struct node *source = edge.kind == GRAPH_HOST_SYNC ? recall(walk, edge.from) : NULL;
    if (source)
        edge.from.time_ns = source->graph.name.time_ns;
    struct node *target = recall(walk, edge.to);
    if (target && target->edge_count < MOST_EDGES)
        target->edges[target->edge_count++] = edge;
    struct kept_node *to = find_kept(walk, edge.to), *from = find_kept(walk, edge.from);
    if (to && to->node.edge_count < MOST_EDGES) {
        to->node.edges[to->node.edge_count++] = edge;
        ARRAY_FOREACH (drawing, &to->site_of)
            draw(walk, *drawing, edge.from);
    }
    if (from && from->followers++ < MOST_EDGES) {
        ARRAY_FOREACH (drawing, &from->site_of)
            draw(walk, *drawing, edge.to);
    }
}

static json_t *text_or_null(const char *bytes)
{
    return json_from_text(bytes ? words_inert(bytes) : NULL);
}

static json_t *describe_node(struct revisit *revisit, const struct kept_node *kept)
{
    static const char *const kinds[] = {[GRAPH_COMMAND] = "command",
                                        [GRAPH_WAIT] = "wait",
                                        [GRAPH_CALLBACK] = "callback",
                                        [GRAPH_SYNC] = "sync",
                                        [GRAPH_CALL] = "call"};
    const struct graph_node *node = &kept->node.graph;
    return json_pack(
        "{ss sI sI so so so so sb sb sb so}", "kind",
        kept->is_forgotten ? "unknown" : kinds[node->kind], "thread", (json_int_t)node->name.thread,
        "queue", (json_int_t)node->name.queue, "time_ns", json_from_unsigned(node->name.time_ns),
        "call", text_or_null(node->call), "kernel", text_or_null(node->kernel), "at",
        json_from_text(revisit_locate(revisit, node->stack)), "blocking", node->blocking,
        "out_of_order", node->queue_is_out_of_order, "returned", node->return_ns != TRACE_NEVER,
        "commands_before",
        kept->is_forgotten ? json_null() : json_from_unsigned(kept->node.commands_before));
}

static json_t *describe_drawing(const struct drawing_walk *walk, struct revisit *revisit,
                                const struct drawing *drawing)
{
    static const char *const kinds[] = {
        [GRAPH_QUEUE_ORDER] = "queue", [GRAPH_EVENT] = "event", [GRAPH_HOST_SYNC] = "host"};
    json_t *nodes = json_array(), *edges = json_array();
    for (size_t to = 0; to < drawing->nodes.count; to++) {
        const struct node *node = &drawing->nodes.items[to]->node;
        json_array_append_new(nodes, describe_node(revisit, drawing->nodes.items[to]));
        for (const struct graph_edge *edge = node->edges; edge < node->edges + node->edge_count;
             edge++) {
            size_t from = position(drawing, find_kept(walk, edge->from));
            if (from < drawing->nodes.count)
                json_array_append_new(edges, json_pack("{ss si si}", "kind", kinds[edge->kind],
                                                       "from", (int)from, "to", (int)to));
        }
    }
    return json_pack("{so so}", "nodes", nodes, "edges", edges);
}

static void plan_drawing(struct drawing_walk *walk, struct drawing *drawing)
{
    for (size_t i = 0; i < drawing->finding->sites.count && i < MOST_SITES; i++) {
        const struct finding_site *site = &drawing->finding->sites.items[i];
        if (!site->thread)
            continue;
        struct kept_node *kept =
            draw(walk, drawing, (struct graph_name){site->thread, site->queue, site->time_ns});
        if (!kept->site_of.count || kept->site_of.items[kept->site_of.count - 1] != drawing)
            ARRAY_PUSH(&kept->site_of, drawing);
    }
}

/* A trace that was freed as it was analysed lacks them. A deed of the host is no call. */
static bool has_found_calls(const struct drawing_walk *walk, const struct drawing *drawing)
{
    uint64_t last_ns = walk->seen ? remembered(walk, walk->seen - 1)->graph.name.time_ns : 0;
    ARRAY_FOREACH (site, &drawing->finding->sites)
        if (site_is_call(site) && site->time_ns > last_ns)
            return false;
    return drawing->nodes.count > 0;
}

static void free_walk(struct drawing_walk *walk)
{
    for (struct kept_node *kept = walk->kept; kept; kept = kept->hh.next)
        ARRAY_FREE(&kept->site_of);
    for (struct watched_lane *lane = walk->lanes; lane; lane = lane->hh.next)
        ARRAY_FREE(&lane->watches);
    HASH_CLEAR(hh, walk->kept);
    HASH_CLEAR(hh, walk->lanes);
    g_string_chunk_free(walk->names);
    arena_free(&walk->arena);
    free(walk->history);
}

static void attach_process(struct report *report, size_t process, const page_entries *entries)
{
    struct drawing *drawings = alloc_zeroed(entries->count, sizeof *drawings);
    struct drawing_walk walk = {.history = alloc_zeroed(HISTORY, sizeof(struct node)),
                                .names = g_string_chunk_new(BUFSIZ)};
    for (size_t i = 0; i < entries->count; i++) {
        drawings[i].finding = entries->items[i].finding;
        if (drawings[i].finding->process == process)
            plan_drawing(&walk, &drawings[i]);
    }
    struct revisit revisit;
    if (walk.kept && revisit_open(&revisit, report, process)) {
        graph_walk(revisit.trace, &(struct graph_visitor){&walk, visit_node, visit_edge});
        for (size_t i = 0; i < entries->count; i++)
            if (has_found_calls(&walk, &drawings[i]))
                json_object_set_new(entries->items[i].value, "graph",
                                    describe_drawing(&walk, &revisit, &drawings[i]));
        revisit_close(&revisit);
    }
    for (size_t i = 0; i < entries->count; i++)
        ARRAY_FREE(&drawings[i].nodes);
    free(drawings);
    free_walk(&walk);
}

static bool lies_among_calls(const struct page_entry *entry)
{
    return entry->finding->sites.count > 0 &&
           (entry->is_note || rule_scope(entry->finding->rule) != SCOPE_KERNEL_CODE);
}

void neighbourhood_attach(struct report *report, const page_entries *entries)
{
    page_entries chosen = {0};
    ARRAY_FOREACH (entry, entries) {
        if (lies_among_calls(entry) && chosen.count < NEIGHBOURHOOD_MOST_FINDINGS)
            ARRAY_PUSH(&chosen, *entry);
        else if (lies_among_calls(entry))
            json_object_set_new(
                entry->value, "undrawn",
                json_sprintf("Only its own calls are drawn, and no order among them: to keep the "
                             "page small, the calls around are kept for the first %d findings.",
                             NEIGHBOURHOOD_MOST_FINDINGS));
    }
    for (size_t process = 0; process < report->processes.count; process++)
        attach_process(report, process, &chosen);
    ARRAY_FOREACH (entry, &chosen)
        if (!json_object_get(entry->value, "graph"))
            json_object_set_new(
                entry->value, "undrawn",
                json_string("Only its own calls are drawn, and no order among them: that part of "
                            "the trace was gone. The run's notes say why."));
    ARRAY_FREE(&chosen);
}
