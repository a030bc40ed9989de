/* A bar on stderr that appears only on a terminal, and only if the work is long. */
#ifndef CLRACE_CLI_COMMANDS_PROGRESS_H
#define CLRACE_CLI_COMMANDS_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct progress {
    FILE *stream; /* NULL if it is no terminal */
    int64_t next_drawing_us;
    bool is_drawn;
};

/* Times are in microseconds on any steady clock. */
struct progress progress_start(FILE *stream, int64_t now_us);
void progress_show(struct progress *progress, double share, int64_t now_us);
void progress_erase(struct progress *progress);

#endif
