/* Where a command writes. A file is checked early and replaced late, all at once, so that a failure
 * in between loses nothing. Each function complains of its own failures. */
#ifndef CLRACE_CLI_COMMANDS_OUTPUT_H
#define CLRACE_CLI_COMMANDS_OUTPUT_H

#include "cli/commands/options.h"

#include <limits.h>
#include <sys/stat.h>

struct output {
    const struct options *options;
    const char *option;  /* that named it */
    char path[PATH_MAX]; /* empty for a standard stream */
    struct stat before;  /* zeros if there was no such file */
    FILE *stream;        /* of a file, only between output_begin and output_finish */
    bool is_draft;
};

/* Makes sure that --output can be written and loses nothing. It leaves no file behind. */
bool output_prepare(struct output *output, const struct options *options, FILE *otherwise);
/* The same for the file of an --also. */
bool output_prepare_further(struct output *output, const struct options *options, const char *path);
bool outputs_collide(const struct output *a, const struct output *b);
bool output_begin(struct output *output);
bool output_finish(struct output *output);

#endif
