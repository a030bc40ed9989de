/* What one flow of control, a thread or a running callback, knows through host synchronisation.
 *
 * Knowledge is a vector with a slot per living actor. A slot is handed on when its actor has ended,
 * and the heir is made to know all that its predecessor did. So the later point of a slot always
 * implies the earlier one, and reuse can add order but never lose any. */
#ifndef CLRACE_SYNC_THREAD_CLOCK_H
#define CLRACE_SYNC_THREAD_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Slot 0 stands for none. */
enum { FLOW_SLOTS = 1024, FLOW_MEMOS = 32 };

/* All that an actor did up to a time. */
struct point {
    uint64_t ns;
    uint32_t actor;
};

/* Its last exchange with a cell (see sync.h), which need not be repeated while nothing changes. */
struct memo {
    const struct cell *cell;
    uint64_t cell_version, flow_version;
};

struct host_flow {
    uint64_t version; /* grows with all that a release would pass on; 0 while that is nothing */
    /* Everybody's calls up to this time may lie before it through OpenCL's own edges. Only the live
     * check uses this; the analyzer works those edges out exactly. */
    uint64_t horizon_ns;
    struct point own, predecessor;
    uint64_t first_ns; /* its first stamp; 0 during its first call */
    uint32_t slot;
    uint32_t width; /* the vectors are zero from here on */
    bool is_callback;
    bool has_news;           /* that the trace lacks */
    bool owes_news;          /* they must be on file before `own` moves on */
    struct host_flow *inner; /* for the callbacks that run within this flow */
    struct memo memos[FLOW_MEMOS];
    struct point known[FLOW_SLOTS];
    struct point lineage[FLOW_SLOTS]; /* known through creating and joining alone */
    struct {
        uint64_t known_ns, lineage_ns;
    } written[FLOW_SLOTS];
};

/* NULL when memory has run out. */
struct host_flow *flow_new(void);
/* Also frees the inner flows. */
void flow_free(struct host_flow *flow);
void flow_begin_callback(struct host_flow *flow);

void flow_take_slot(struct host_flow *flow);
/* Of the flow and its inner flows. */
void flow_give_slots(struct host_flow *flow);
/* Moves the flow's own point to the current actor's stamp. */
void flow_advance(struct host_flow *flow, uint64_t ns);
/* Writes the TRACE_SYNC notes that are due. */
void flow_write_news(struct host_flow *flow);

/* Whether any point of `to` was raised. */
bool points_merge(struct point *to, const struct point *from, uint32_t count);
void flow_learn(struct host_flow *flow, const struct point *points, uint32_t count);
void flow_learn_lineage(struct host_flow *flow, const struct point *points, uint32_t count);
void flow_raise_horizon(struct host_flow *flow, uint64_t ns);
/* The edge from a thread to the one that it creates, or to the one that joins it. */
void flow_descend(struct host_flow *flow, const struct host_flow *ancestor);

/* For the child of a fork: `flow`, which may be NULL, is the only one left and knows nothing. */
void flow_after_fork(struct host_flow *flow);

/* Whether a call that the holder of `slot` entered at `ns` may lie before the flow. */
static inline bool flow_may_follow(const struct host_flow *flow, uint32_t slot, uint64_t ns)
{
    return slot == flow->slot || ns <= flow->known[slot].ns || ns <= flow->horizon_ns;
}

#endif
