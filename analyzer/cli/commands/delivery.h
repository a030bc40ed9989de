/* What every command that gives a report does before and after its own work. */
#ifndef CLRACE_CLI_COMMANDS_DELIVERY_H
#define CLRACE_CLI_COMMANDS_DELIVERY_H

#include "cli/commands/output.h"
#include "report/suppress/suppressions.h"

struct delivery {
    const struct options *options;
    struct suppressions suppressions;
    struct output output;
    struct output *further; /* for each of options->further_reports */
};

/* Reads the suppressions and checks the outputs. On failure it complains, and needs no closing. */
bool delivery_open(struct delivery *delivery, const struct options *options, FILE *otherwise);
/* Merges and suppresses the findings. */
void delivery_sift(struct delivery *delivery, struct report *report);
/* Writes the sifted report. Gives STATUS_CLEAN, STATUS_FINDINGS, or STATUS_BAD_INPUT if it could
 * not write, or would not: what is not complete replaces no baseline. */
int delivery_send(struct delivery *delivery, struct report *report, bool is_complete);
void delivery_close(struct delivery *delivery);

#endif
