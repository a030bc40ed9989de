/* Runs launches on their captured data, within the budget of the trace's level. */
#ifndef CLRACE_HISTORY_EXECUTIONS_H
#define CLRACE_HISTORY_EXECUTIONS_H

#include "history/exact.h"
#include "trace/trace.h"

/* A command whose writes a later launch may need, and no capture shows. */
struct deferred {
    struct command *command;
    struct work work;
};

/* A zeroed one is ready. */
struct executions {
    struct executor *executor;
    uint64_t spent;             /* steps */
    struct past_run *past_runs; /* of each kernel, and of launches that had no hazard */
    struct launch_data data;
    char *shortfall; /* of the last run, if it had to be worded */
    struct exact_launches exact;
    content_list contents;
    ARRAY(struct deferred) deferred;
    bool has_lost_variables; /* a launch whose code is unknown may have written any */
};

struct execution {
    /* Why it was not run to its end, and what to do about it; both NULL if it was. */
    const char *shortfall, *remedy;
    /* NULL if it was not run, as when an equal launch had no hazard. It has `data`'s objects. */
    const struct execute_result *result;
};

/* For a launch that is starting. The answer is valid until the next call. */
struct execution executions_run(struct executions *executions, struct trace *trace,
                                const struct event *event);
/* For every command, once it has started. `result` is NULL unless it has just been run whole. */
void executions_note_writes(struct executions *executions, struct trace *trace,
                            const struct event *event, const struct execute_result *result);
/* As exact_meet, after running what can be run. */
struct meeting executions_meet(struct executions *executions, struct trace *trace, struct touch *a,
                               struct touch *b);
void executions_free(struct executions *executions);

#endif
