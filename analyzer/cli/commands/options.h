/* The command line. options.c declares each option once, with its help. */
#ifndef CLRACE_CLI_COMMANDS_OPTIONS_H
#define CLRACE_CLI_COMMANDS_OPTIONS_H

#include "cli/process/recording.h"
#include "report/formats/formats.h"

enum option {
    OPTION_TRACE = 1 << 0,
    OPTION_TIMEOUT = 1 << 1,
    OPTION_ALLOW_EMPTY = 1 << 2,
    OPTION_FORMAT = 1 << 3,
    OPTION_OUTPUT = 1 << 4,
    OPTION_SUPPRESSIONS = 1 << 5,
    OPTION_DISABLE = 1 << 6,
    OPTION_FAIL_ON = 1 << 7,
    OPTION_SEARCH_PATH = 1 << 8,
    OPTION_HELP = 1 << 9,
    OPTION_DEFINE = 1 << 10,
    OPTION_INCLUDE = 1 << 11,
    OPTION_LEVEL = 1 << 12,
    OPTION_ALSO = 1 << 13,
    OPTION_ARGUMENTS = 1 << 14,
    OPTIONS_OF_PROOFS = 1 << 15,
    OPTIONS_OF_LAUNCHES =
        OPTION_ARGUMENTS | OPTION_LEVEL | OPTION_TRACE | OPTION_TIMEOUT | OPTION_ALLOW_EMPTY,
    OPTIONS_OF_REPORTS = OPTION_FORMAT | OPTION_OUTPUT | OPTION_ALSO | OPTION_SUPPRESSIONS |
                         OPTION_DISABLE | OPTION_FAIL_ON,
};

enum fail_on { FAIL_ON_ERROR, FAIL_ON_WARNING, FAIL_ON_UNCHECKED, FAIL_ON_NEVER };

struct further_report {
    report_writer *write;
    const char *path;
};

typedef ARRAY(const char *) string_list;

/* Strings point into the program's arguments. */
struct options {
    struct recording_plan plan;
    const char *output;
    const char *chosen_finding;
    size_t most_runs;      /* 0 for the default */
    double most_seconds;   /* the same */
    bool keeps_encounters; /* for proofs */
    bool wants_help;
    report_writer *write;
    ARRAY(struct further_report) further_reports;
    enum fail_on fail_on;
    bool disabled[RULE_COUNT];
    string_list suppressions, search_paths, compiler_arguments;
    string_list operands; /* followed by a NULL */
};

/* What one sub-command takes. */
struct syntax {
    const char *name;
    unsigned options;    /* enum option bits */
    bool starts_program; /* options then end at the first operand */
};

/* `words` follow the command's name and end with NULL. Gives NULL, or a line with what is wrong for
 * the caller to free. */
char *options_parse(struct options *options, const struct syntax *syntax, char **words);
void options_print_help(unsigned accepted, FILE *stream);
void options_free(struct options *options);

#endif
