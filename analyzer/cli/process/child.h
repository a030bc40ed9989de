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

/* Something to do many times a second while the program runs. The children of threads that it
 * starts are left alone. */
struct chore {
    void (*run)(void *context);
    void *context;
};

struct child_setup {
    const char *const *arguments; /* end with NULL */
    char **environment;
    double timeout;    /* after so many seconds the program and its descendants are killed; or 0 */
    int input, output; /* descriptors for its streams; 0 for clrace's own */
    struct chore chore;
};

/* Passes on the signals that only clrace got. Complains if the program cannot be started. */
struct ending child_run(const struct child_setup *setup, const struct janitor *janitor,
                        struct switchboard *board);
/* Whether clrace has been asked to end, while a program ran or since child_catch_interrupts. */
bool child_was_interrupted(void);
void child_catch_interrupts(void);

#endif
