/* The launcher's end of clrace/launcher.h: hears what the processes of a run say, and opens traces
 * for those that lack the rights. */
#ifndef CLRACE_CLI_PROCESS_SWITCHBOARD_H
#define CLRACE_CLI_PROCESS_SWITCHBOARD_H

#include "cli/process/escapes.h"

#include <clrace/schedule.h>
#include <poll.h>

/* `file` is open during the call, unless it is -1. */
struct news_listener {
    void (*hear)(void *context, uint32_t pid, const struct schedule_news *news, int file);
    void *context;
};

struct switchboard {
    uint64_t run_id, secret;
    const char *destination, *folder;
    /* The socket, then the connections that have yet to speak. */
    ARRAY(struct pollfd) lines;
    struct escapes *escapes;
    struct news_listener listener; /* may be set once it is open */
};

/* `destination` is the run's CLRACE_TRACE, and `folder` its private one. Complains of a failure. */
bool switchboard_open(struct switchboard *board, uint64_t run_id, const char *destination,
                      const char *folder, struct escapes *escapes);
/* The value of LAUNCHER_VARIABLE, for the caller to free. */
char *switchboard_variable(const struct switchboard *board);
/* Serves until `other` can be read, or for that long unless it is -1; it may return earlier. */
void switchboard_serve(struct switchboard *board, int other, int milliseconds);
/* Takes what has been sent, and refuses the rest. The run still counts as going on. */
void switchboard_stop(struct switchboard *board);
void switchboard_close(struct switchboard *board);

#endif
