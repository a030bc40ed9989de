/* A small process that stays beside clrace while it runs a program. It removes the temporary folder
 * however clrace ends, and it witnesses which signals were sent to the whole process group. */
#ifndef CLRACE_CLI_PROCESS_JANITOR_H
#define CLRACE_CLI_PROCESS_JANITOR_H

#include <stdbool.h>
#include <sys/types.h>

struct companion {
    pid_t pid;
    int channel;
    char *folder; /* private, and with a name that is safe in any variable */
};

/* Complains of a failure. */
bool companion_start(struct companion *companion);
/* Whether it got this signal too; asking forgets it. */
bool companion_got_signal(const struct companion *companion, int number);
/* Returns once the folder is gone. */
void companion_stop(struct companion *companion);

#endif
