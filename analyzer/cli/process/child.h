/* Runs a program in clrace's own process group and with its streams, so that a terminal treats it
 * as it would without clrace. */
#ifndef CLRACE_CLI_PROCESS_CHILD_H
#define CLRACE_CLI_PROCESS_CHILD_H

#include "cli/process/janitor.h"
#include "cli/process/switchboard.h"

struct ending {
    enum { ENDING_EXITED, ENDING_SIGNALLED, ENDING_TIMED_OUT, ENDING_NOT_STARTED } kind;
    int status;       /* as a shell would give it, or STATUS_TIMEOUT */
    size_t survivors; /* processes that it started and that still run */
    pid_t pid;
};

/* Passes on the signals that only clrace got. After `timeout` seconds, unless that is 0, it kills
 * the program and all its descendants. Complains if the program cannot be started. */
struct ending child_run(const char *const *arguments, char **environment, double timeout,
                        const struct janitor *janitor, struct switchboard *board);

#endif
