#include "report/html/neighbourhood.h"

#include "base/words.h"
#include "report/formats/json_values.h"
#include "report/html/recent_nodes.h"

#include <glib.h>
#include <string.h>
#include <uthash.h>

enum {
    NEIGHBOURS = 2, /* before a site on its thread and its queue, and after it on its thread */
    MOST_FOLLOWERS = 4,
    MOST_SITES = 12
};

/* A node that some drawing may need, or an end of an edge that had already been forgotten. */
struct kept_node {
    struct node_key {
        uint64_t thread, time_ns;
    } key;
    struct recent_node node;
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
    struct recent_nodes recent;
    struct drawing *drawings;
    size_t drawing_count;
    struct kept_node *kept;
    struct watched_lane *lanes;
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

static struct kept_node *keep(struct drawing_walk *walk, struct graph_name name)
{
    struct kept_node *kept = find_kept(walk, name);
    const struct recent_node *node = kept ? NULL : recent_nodes_find(&walk->recent, name);
    if (node)
        kept = find_kept(walk, name = node->graph.name);
    if (kept)
        return kept;
    kept = arena_keep(&walk->arena, NEW(struct kept_node));
    *kept = (struct kept_node){.key = {name.thread, name.time_ns},
                               .node = node ? *node : (struct recent_node){.graph.name = name},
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
    for (uint64_t number = walk->recent.seen - 1;
         number > recent_nodes_oldest(&walk->recent) && found < NEIGHBOURS; number--) {
        const struct graph_node *node = &recent_nodes_at(&walk->recent, number - 1)->graph;
        if (lane_key(node->name, on_queue) == key && bears_on(node, drawing->finding)) {
            const struct recent_node *drawn = &draw(walk, drawing, node->name)->node;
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

static void visit_node(void *context, const struct graph_node *graph)
{
    struct drawing_walk *walk = context;
    const struct recent_node *node = recent_nodes_add(&walk->recent, graph);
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
    struct graph_edge edge = recent_nodes_add_edge(&walk->recent, *given);
    struct kept_node *to = find_kept(walk, edge.to), *from = find_kept(walk, edge.from);
    if (to && to->node.edge_count < NODE_MOST_EDGES) {
        to->node.edges[to->node.edge_count++] = edge;
        ARRAY_FOREACH (drawing, &to->site_of)
            draw(walk, *drawing, edge.from);
    }
    if (from && from->followers++ < MOST_FOLLOWERS) {
        ARRAY_FOREACH (drawing, &from->site_of)
            draw(walk, *drawing, edge.to);
    }
}

static json_t *text_or_null(const char *bytes)
{
    return json_from_text(bytes ? words_inert(bytes) : NULL);
}

static json_t *describe_node(struct symbols *symbols, const struct kept_node *kept)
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
        json_from_text(symbols_locate(symbols, node->stack)), "blocking", node->blocking,
        "out_of_order", node->queue_is_out_of_order, "returned", node->return_ns != TRACE_NEVER,
        "commands_before",
        kept->is_forgotten ? json_null() : json_from_unsigned(kept->node.commands_before));
}

static json_t *describe_drawing(const struct drawing_walk *walk, struct symbols *symbols,
                                const struct drawing *drawing)
{
    static const char *const kinds[] = {
        [GRAPH_QUEUE_ORDER] = "queue", [GRAPH_EVENT] = "event", [GRAPH_HOST_SYNC] = "host"};
    json_t *nodes = json_array(), *edges = json_array();
    for (size_t to = 0; to < drawing->nodes.count; to++) {
        const struct recent_node *node = &drawing->nodes.items[to]->node;
        json_array_append_new(nodes, describe_node(symbols, drawing->nodes.items[to]));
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

struct drawing_walk *neighbourhood_begin(struct finding *const *findings, size_t count,
                                         uint64_t commands_before)
{
    struct drawing_walk *walk = NEW(struct drawing_walk);
    *walk = (struct drawing_walk){.recent = recent_nodes_new(),
                                  .drawings = alloc_zeroed(count, sizeof *walk->drawings),
                                  .drawing_count = count};
    walk->recent.commands = commands_before;
    for (size_t i = 0; i < count; i++) {
        walk->drawings[i].finding = findings[i];
        plan_drawing(walk, &walk->drawings[i]);
    }
    return walk;
}

struct graph_visitor neighbourhood_visitor(struct drawing_walk *walk)
{
    return (struct graph_visitor){walk, visit_node, visit_edge, NULL};
}

json_t *neighbourhood_describe(const struct drawing_walk *walk, size_t index,
                               struct symbols *symbols)
{
    const struct drawing *drawing = &walk->drawings[index];
    ARRAY_FOREACH (site, &drawing->finding->sites)
        if (site_is_call(site) && site->time_ns > recent_nodes_latest_ns(&walk->recent))
            return NULL;
    return drawing->nodes.count ? describe_drawing(walk, symbols, drawing) : NULL;
}

void neighbourhood_end(struct drawing_walk *walk)
{
    for (struct kept_node *kept = walk->kept; kept; kept = kept->hh.next)
        ARRAY_FREE(&kept->site_of);
    for (struct watched_lane *lane = walk->lanes; lane; lane = lane->hh.next)
        ARRAY_FREE(&lane->watches);
    for (size_t i = 0; i < walk->drawing_count; i++)
        ARRAY_FREE(&walk->drawings[i].nodes);
    HASH_CLEAR(hh, walk->kept);
    HASH_CLEAR(hh, walk->lanes);
    arena_free(&walk->arena);
    recent_nodes_free(&walk->recent);
    free(walk->drawings);
    free(walk);
}
