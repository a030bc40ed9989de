/* Runs a program under the layer and collects its traces: the part that run and record share. */
#ifndef CLRACE_CLI_PROCESS_RECORDING_H
#define CLRACE_CLI_PROCESS_RECORDING_H

#include "cli/process/child.h"
#include "cli/process/traces.h"

#include <clrace/level.h>

struct recording_plan {
    const char *const *arguments; /* end with NULL */
    const char *trace;            /* where the traces stay; NULL to have them removed */
    double timeout;               /* seconds; 0 for none */
    enum level level;
    bool is_level_named; /* by the user, who thereby lets buffer contents be kept */
    bool with_arguments; /* in traces and reports */
    bool allows_empty, silences_live_check;
    int input, output;    /* as in child_setup */
    const char *schedule; /* in place of the user's CLRACE_FORCE and CLRACE_STOP; or NULL */
    struct news_listener listener;
    struct chore chore;
};

struct recording {
    struct janitor janitor;
    char *destination;
    struct switchboard switchboard;
    struct ending ending;
    double seconds;
    struct escapes escapes;
    struct traces traces;
    /* Why there are no traces, and what follows from that; NULL if there are some, or if the
     * escapes explain it. */
    char *emptiness;
    const char *remedy;
    bool has_failed, leaves_old_trace;
};

/* False, after a complaint, if the run could not be prepared; it then needs no closing. */
bool recording_run(struct recording *recording, const struct recording_plan *plan);
/* "exited with status 1". The caller frees it. */
char *recording_phrase_ending(const struct recording *recording, double timeout);
/* The program's status if that is not 0; else STATUS_FAILED or `otherwise`. */
int recording_status(const struct recording *recording, int otherwise);
/* Removes the traces unless --trace named a place for them. */
void recording_close(struct recording *recording);

#endif
