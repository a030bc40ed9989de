/* What every command that gives a report does before and after its own work. */
#ifndef CLRACE_CLI_COMMANDS_DELIVERY_H
#define CLRACE_CLI_COMMANDS_DELIVERY_H

#include "cli/commands/output.h"
#include "report/suppress/suppressions.h"

struct delivery {
    const struct options *options;
    struct suppressions suppressions;
    struct output output;
};

/* Reads the suppressions and checks the output. On failure it complains, and needs no closing. */
bool delivery_open(struct delivery *delivery, const struct options *options, FILE *otherwise);
/* Merges, suppresses and writes the findings. Gives STATUS_CLEAN, STATUS_FINDINGS, or
 * STATUS_BAD_INPUT if it could not write. */
int delivery_send(struct delivery *delivery, struct report *report);
void delivery_close(struct delivery *delivery);

#endif
