/* Replays one trace through the model and the rules. Analyses share nothing, so each may have a
 * thread of its own. */
#ifndef CLRACE_REPLAY_ANALYSIS_H
#define CLRACE_REPLAY_ANALYSIS_H

#include "finding/verdict.h"
#include "kernel/kernel.h"
#include "model/graph.h"

struct analysis_options {
    struct findings_options findings;
    struct kernel_options kernels;
    /* Called now and then with the context of `findings`, if not NULL. */
    void (*progress)(void *context, double share, struct verdict *so_far);
    /* For a trace that cannot be read again: gives the findings their stops, and draws the calls.
     */
    bool names_calls;
    const struct graph_visitor *graph;
};

/* Reads the trace to its end. The caller frees the result with verdict_free. */
struct verdict analysis_run(struct trace *trace, const struct analysis_options *options);

#endif
