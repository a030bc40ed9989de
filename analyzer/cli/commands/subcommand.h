/* The sub-commands; each has a file of its own. */
#ifndef CLRACE_CLI_COMMANDS_SUBCOMMAND_H
#define CLRACE_CLI_COMMANDS_SUBCOMMAND_H

#include "cli/commands/options.h"
#include "cli/process/complain.h"
#include "cli/process/status.h"

struct subcommand {
    const char *name;
    const char *operands; /* for the usage line */
    const char *summary, *description;
    unsigned options; /* enum option bits */
    size_t least_operands, most_operands;
    /* Options then end at the first operand, and clrace's own failures give STATUS_FAILED, to tell
     * them from the program's. */
    bool starts_program;
    int (*run)(const struct options *options);
};

extern const struct subcommand run_command, prove_command, record_command, analyze_command,
    lint_command, dump_command, source_command, timeline_command, explain_command;

#endif
