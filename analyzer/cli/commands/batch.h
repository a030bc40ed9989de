/* Analyses many traces at once: a thread for each that still grows, and then one per processor. */
#ifndef CLRACE_CLI_COMMANDS_BATCH_H
#define CLRACE_CLI_COMMANDS_BATCH_H

#include "cli/commands/herald.h"
#include "cli/process/recording.h"

struct batch *batch_new(struct delivery *delivery, bool follows_the_run);
/* Call it now and then while the program runs: it begins on the traces that have appeared. Unless
 * `keeps_traces`, their disk space is freed as they are read. */
void batch_tail(struct batch *batch, const struct recording *recording, bool keeps_traces,
                struct herald *herald);
/* Adds the verdicts to the report in the order of `traces`, and frees the batch. A trace that
 * cannot be read gets a complaint and a gap, and makes the result false. */
bool batch_finish(struct batch *batch, const struct traces *traces, struct report *report);

/* Adds to the traces of a run that has just ended how it did, and the drivers' answers about
 * macros. */
void batch_annotate(const struct recording *recording, const struct recording_plan *plan);

#endif
