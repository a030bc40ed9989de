/* Analyses many traces at once, a thread per processor. */
#ifndef CLRACE_CLI_COMMANDS_BATCH_H
#define CLRACE_CLI_COMMANDS_BATCH_H

#include "cli/commands/delivery.h"
#include "cli/process/traces.h"

/* Adds the verdicts to the report in the order of `traces`. A trace that cannot be read gets a
 * complaint and a gap, and makes the result false. */
bool batch_analyze(const struct traces *traces, struct delivery *delivery, bool remembers_binaries,
                   struct report *report);

#endif
