/* The analysis of one trace, which may still be growing. */
#ifndef CLRACE_CLI_COMMANDS_JOB_H
#define CLRACE_CLI_COMMANDS_JOB_H

#include "cli/commands/herald.h"
#include "report/suppress/patterns.h"
#include "symbols/search.h"
#include "trace/trace.h"

/* What the jobs of one command share. */
struct job_settings {
    struct delivery *delivery;
    struct file_search *search;
    const char *data_folder;
    bool follows_the_run;
    /* Takes the share of its trace that a job has read since it last called, from any thread. */
    void (*advance)(void *context, double share);
    void *context;
};

/* Give it the members above `report`, and leave the rest zero. */
struct job {
    const struct job_settings *settings;
    char *path;
    const struct tail_options *tail; /* NULL for a trace that has ended */
    struct herald *herald;           /* of one that has not */
    struct report report;
    char *error;
    struct symbols *symbols;
    struct homes *homes;
    struct sketcher *sketcher;
    struct matcher matcher;
    struct process process;
    double share;
};

/* Leaves the verdict in the job's report, or else sets its error. */
void job_run(struct job *job);

#endif
