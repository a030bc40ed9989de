/* The words that a driver makes of a build's options and of its own variables. */
#ifndef CLRACE_KERNEL_COMPILE_COMMAND_LINE_H
#define CLRACE_KERNEL_COMPILE_COMMAND_LINE_H

#include <clrace/records.h>
#include <glib.h>

/* In both, a NUL ends each item. */
struct command_line {
    GString *words;
    GString *settings; /* "NAME=VALUE" for the platform's variables that are not options */
};

struct command_line command_line_of(const struct trace_build *build, struct trace_bytes platform);
void command_line_free(struct command_line *line);

#endif
