/* Prints findings while the program still runs, each once, from any thread. */
#ifndef CLRACE_CLI_COMMANDS_HERALD_H
#define CLRACE_CLI_COMMANDS_HERALD_H

#include "cli/commands/delivery.h"

#include <pthread.h>

struct herald {
    FILE *stream; /* NULL if text would spoil every stream that could take it */
    const struct suppressions *suppressions;
    int64_t
        ready_us; /* nothing is announced before, so that a short run has its report in one piece */
    pthread_mutex_t lock;
    struct likeness *printed; /* NULL until one is */
};

void herald_open(struct herald *herald, const struct delivery *delivery);
/* Prints the finding, unless it has printed an equal one or a baseline may yet hide it. */
void herald_announce(struct herald *herald, const struct finding *finding,
                     const struct process *process);
/* Marks the merged findings that it has printed, and frees the herald. */
void herald_close(struct herald *herald, struct report *report);

#endif
