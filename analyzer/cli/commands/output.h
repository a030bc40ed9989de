/* Where a command writes. A file is checked early and replaced late, so that a failure in between
 * loses nothing. Each function complains of its own failures. */
#ifndef CLRACE_CLI_COMMANDS_OUTPUT_H
#define CLRACE_CLI_COMMANDS_OUTPUT_H

#include "cli/commands/options.h"

struct output {
    const struct options *options;
    const char *path; /* NULL for a standard stream */
    FILE *stream;     /* of a file, only between output_begin and output_finish */
};

/* Makes sure that --output can be written and is no input. It leaves no file behind. */
bool output_prepare(struct output *output, const struct options *options, FILE *otherwise);
bool output_begin(struct output *output);
bool output_finish(struct output *output);

#endif
