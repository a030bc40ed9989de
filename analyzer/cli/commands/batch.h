/* Analyses many traces at once, a thread per processor. */
#ifndef CLRACE_CLI_COMMANDS_BATCH_H
#define CLRACE_CLI_COMMANDS_BATCH_H

#include "cli/commands/delivery.h"
#include "cli/process/traces.h"

/* Adds the verdicts to the report in the order of `traces`. A trace that cannot be read gets a
 * complaint and a gap, and makes the result false. */
bool batch_analyze(const struct traces *traces, struct delivery *delivery, bool follows_the_run,
                   struct report *report);
/* Adds the drivers' answers about macros to the traces of a run that has just ended. */
void batch_keep_answers(const struct traces *traces);

#endif
