/* Replays one trace through the model and the rules. Analyses share nothing, so each may have a
 * thread of its own. */
#ifndef CLRACE_REPLAY_ANALYSIS_H
#define CLRACE_REPLAY_ANALYSIS_H

#include "finding/verdict.h"
#include "kernel/kernel.h"
#include "trace/trace.h"

struct analysis_options {
    bool disabled[RULE_COUNT];
    struct kernel_options kernels;
    void *context;
    /* A short name for a call site in the user's own code, such as "filter.c:58", for the wording
     * of fixes. The caller frees it. */
    char *(*locate)(void *context, uint32_t stack);
    /* Called now and then, if not NULL. */
    void (*progress)(void *context, double share);
};

/* Reads the trace to its end. The caller frees the result with verdict_free. */
struct verdict analysis_run(struct trace *trace, const struct analysis_options *options);

#endif
