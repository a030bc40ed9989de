#include "report/html/recent_nodes.h"

#include <glib.h>
#include <stdio.h>

/* Nodes of other threads between a call and its return. */
enum { FARTHEST_RETURN = 256 };

struct recent_nodes recent_nodes_new(void)
{
    return (struct recent_nodes){alloc_zeroed(RECENT_NODES, sizeof(struct recent_node)),
                                 .kernel_names = g_string_chunk_new(BUFSIZ)};
}

void recent_nodes_free(struct recent_nodes *recent)
{
    g_string_chunk_free(recent->kernel_names);
    free(recent->ring);
}

const struct recent_node *recent_nodes_add(struct recent_nodes *recent,
                                           const struct graph_node *graph)
{
    /* What a thread learns just before a call may bear that call's name. */
    struct recent_node *node = recent->seen ? recent_nodes_at(recent, recent->seen - 1) : NULL;
    if (!node || node->graph.name.time_ns != graph->name.time_ns ||
        node->graph.name.thread != graph->name.thread) {
        node = recent_nodes_at(recent, recent->seen++);
        node->edge_count = 0;
    }
    node->graph = *graph;
    node->graph.call = graph->call && *graph->call ? graph->call : NULL;
    node->graph.kernel = graph->kernel && *graph->kernel
                             ? g_string_chunk_insert_const(recent->kernel_names, graph->kernel)
                             : NULL;
    node->commands_before = recent->commands;
    recent->commands += graph->kind == GRAPH_COMMAND;
    return node;
}

struct graph_edge recent_nodes_add_edge(struct recent_nodes *recent, struct graph_edge edge)
{
    const struct recent_node *source =
        edge.kind == GRAPH_HOST_SYNC ? recent_nodes_find(recent, edge.from) : NULL;
    if (source)
        edge.from.time_ns = source->graph.name.time_ns;
    struct recent_node *target = recent_nodes_find(recent, edge.to);
    if (target && target->edge_count < NODE_MOST_EDGES)
        target->edges[target->edge_count++] = edge;
    return edge;
}

static uint64_t count_until(const struct recent_nodes *recent, uint64_t time_ns)
{
    uint64_t low = recent_nodes_oldest(recent), high = recent->seen;
    if (recent_nodes_latest_ns(recent) <= time_ns)
        return high;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (recent_nodes_at(recent, middle)->graph.name.time_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return high;
}

struct recent_node *recent_nodes_find(const struct recent_nodes *recent, struct graph_name name)
{
    uint64_t end = count_until(recent, name.time_ns);
    for (uint64_t number = end;
         number > recent_nodes_oldest(recent) && end - number < FARTHEST_RETURN; number--) {
        struct recent_node *node = recent_nodes_at(recent, number - 1);
        if (node->graph.name.thread == name.thread &&
            (node->graph.name.time_ns == name.time_ns || node->graph.return_ns == name.time_ns))
            return node;
    }
    return NULL;
}
