/* Where a command writes. A file is checked early but emptied late, so a failure loses nothing. */
#ifndef CLRACE_CLI_OUTPUT_H
#define CLRACE_CLI_OUTPUT_H

#include "cli/options.h"

struct output {
    const char *path; /* NULL for a standard stream */
    FILE *stream;
    bool is_new;
};

/* Opens --output, which may not be a trace or any input. These complain of their failures. */
bool output_open(struct output *output, const struct options *options, FILE *otherwise);
FILE *output_begin(struct output *output);
bool output_finish(struct output *output);
/* Leaves the file as it was before output_open. */
void output_abandon(struct output *output);

#endif
