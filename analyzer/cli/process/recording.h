/* Runs a program under the layer and collects its traces: the part that run and record share. */
#ifndef CLRACE_CLI_PROCESS_RECORDING_H
#define CLRACE_CLI_PROCESS_RECORDING_H

#include "cli/commands/options.h"
#include "cli/process/child.h"
#include "cli/process/traces.h"

struct launch {
    struct janitor janitor;
    struct ending ending;
    struct traces traces;
    /* Why there are no traces, and what follows from that; all zero if there are some. */
    char *emptiness;
    const char *remedy;
    bool has_failed, leaves_old_trace;
};

/* False, after a complaint, if the launch could not be prepared; it then needs no closing. */
bool launch_run(struct launch *launch, const struct options *options, bool silences_live_check);
/* The program's status if that is not 0; else STATUS_FAILED or `otherwise`. */
int launch_status(const struct launch *launch, int otherwise);
/* Removes the traces unless --trace named a place for them. */
void launch_close(struct launch *launch);

#endif
