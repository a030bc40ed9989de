/* One recorded and analysed run of a program, and its report: the part that run and prove share. */
#ifndef CLRACE_CLI_COMMANDS_INSPECTION_H
#define CLRACE_CLI_COMMANDS_INSPECTION_H

#include "cli/commands/batch.h"

struct inspection {
    struct delivery delivery;
    struct recording_plan plan;
    struct recording recording;
    struct report report;
    /* To be set after inspection_open, unless the traces are needed afterwards. */
    bool reports_early;
    struct batch *batch;
    struct herald herald;
};

/* Checks the options and makes the plan. After a complaint it gives false, as does the next, and
 * the inspection is then over. */
bool inspection_open(struct inspection *inspection, const struct options *options);
/* Leaves the findings merged and suppressed. */
bool inspection_run(struct inspection *inspection);
/* Writes the report, removes the private traces, and gives the exit status. */
int inspection_finish(struct inspection *inspection);

#endif
