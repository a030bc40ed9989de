/* A trace as a graph to draw: commands and the host steps that order them, with direct edges. */
#ifndef CLRACE_MODEL_GRAPH_H
#define CLRACE_MODEL_GRAPH_H

#include "trace/trace.h"

enum graph_node_kind {
    GRAPH_COMMAND, /* lies on its queue, and its enqueue call on its thread */
    GRAPH_WAIT,    /* clFinish, clWaitForEvents, or a poll that saw completion */
    GRAPH_CALLBACK,
    GRAPH_SYNC, /* the thread learnt of others through locks and the like */
    GRAPH_CALL  /* any other call */
};

enum graph_edge_kind {
    GRAPH_QUEUE_ORDER, /* an in-order queue, a marker or a barrier */
    GRAPH_EVENT,       /* a wait list, a host wait, a callback, a user event or a semaphore */
    GRAPH_HOST_SYNC
};

/* A node is named by its thread and the entry time of its call. */
struct graph_name {
    uint32_t thread;
    uint32_t queue; /* as in verdict_site; 0 unless it is a command */
    uint64_t time_ns;
};

struct graph_node {
    enum graph_node_kind kind;
    struct graph_name name;
    uint64_t return_ns; /* TRACE_NEVER if it did not return */
    const char *call;
    const char *kernel; /* NULL unless it sets or launches one */
    uint32_t stack;
    bool blocking, queue_is_out_of_order;
};

/* Program order on a thread is implied, as is the edge from a blocking command to its return. A
 * host edge leaves its thread at `from.time_ns`, which may be a return and so name no node. */
struct graph_edge {
    enum graph_edge_kind kind;
    struct graph_name from, to;
};

/* Nodes come in order of entry, and an edge after both of its ends. Pointers last for the call. */
struct graph_visitor {
    void *context;
    void (*node)(void *context, const struct graph_node *node);
    void (*edge)(void *context, const struct graph_edge *edge);
    /* Unless NULL: a node that came as one that never returns has done so after all. */
    void (*returned)(void *context, struct graph_name name, uint64_t return_ns);
};

struct model;

/* Draws what another replay feeds to its model: give it each step just before the model. */
struct graph_walk *graph_begin(struct model *model, const struct graph_visitor *visitor);
void graph_step(struct graph_walk *walk, const struct trace_step *step);
void graph_end(struct graph_walk *walk);

/* Reads the trace to its end, in bounded memory. */
void graph_walk(struct trace *trace, const struct graph_visitor *visitor);

#endif
