/* The latest nodes of a graph that is being walked, each with a few of the edges into it. */
#ifndef CLRACE_REPORT_HTML_RECENT_NODES_H
#define CLRACE_REPORT_HTML_RECENT_NODES_H

#include "model/graph.h"

enum { RECENT_NODES = 1 << 16, NODE_MOST_EDGES = 4 };

struct recent_node {
    struct graph_node graph; /* its names last as long as the trace and the list */
    uint64_t commands_before;
    struct graph_edge edges[NODE_MOST_EDGES];
    size_t edge_count;
};

struct recent_nodes {
    struct recent_node *ring;
    uint64_t seen, commands;
    struct _GStringChunk *kernel_names;
};

struct recent_nodes recent_nodes_new(void);
void recent_nodes_free(struct recent_nodes *recent);
const struct recent_node *recent_nodes_add(struct recent_nodes *recent,
                                           const struct graph_node *graph);
/* Gives the edge with a source that names a node, where it named a return. */
struct graph_edge recent_nodes_add_edge(struct recent_nodes *recent, struct graph_edge edge);
/* The node that begins or returns with that name; NULL if it has been forgotten. */
struct recent_node *recent_nodes_find(const struct recent_nodes *recent, struct graph_name name);

/* Nodes are numbered from 0 as they come. */
static inline struct recent_node *recent_nodes_at(const struct recent_nodes *recent,
                                                  uint64_t number)
{
    return &recent->ring[number % RECENT_NODES];
}

static inline uint64_t recent_nodes_oldest(const struct recent_nodes *recent)
{
    return recent->seen > RECENT_NODES ? recent->seen - RECENT_NODES : 0;
}

static inline uint64_t recent_nodes_latest_ns(const struct recent_nodes *recent)
{
    return recent->seen ? recent_nodes_at(recent, recent->seen - 1)->graph.name.time_ns : 0;
}

#endif
