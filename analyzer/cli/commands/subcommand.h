/* The sub-commands; each has a file of its own. */
#ifndef CLRACE_CLI_COMMANDS_SUBCOMMAND_H
#define CLRACE_CLI_COMMANDS_SUBCOMMAND_H

#include "cli/commands/options.h"

enum status {
    STATUS_CLEAN = 0,
    STATUS_BAD_INPUT = 2,
    STATUS_FINDINGS = 66,
    STATUS_TIMEOUT = 124,
    STATUS_FAILED = 125,
    STATUS_CANNOT_EXECUTE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNALLED = 128
};

struct command {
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

extern const struct command run_command, record_command, analyze_command, lint_command,
    dump_command, timeline_command, explain_command;

/* One inert line on stderr, after "clrace: ". */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
/* Prints and frees `error`, and tells whether there was one. */
bool complain_of(char *error);

#endif
