/* A small process that stays beside clrace while it runs a program. It removes the temporary folder
 * however clrace ends, and it witnesses which signals were sent to the whole process group. */
#ifndef CLRACE_CLI_PROCESS_JANITOR_H
#define CLRACE_CLI_PROCESS_JANITOR_H

#include <stdbool.h>
#include <sys/types.h>

struct janitor {
    pid_t pid;
    int channel;
    char *folder; /* private, and with a name that is safe in any variable */
};

/* Complains of a failure. */
bool janitor_start(struct janitor *janitor);
bool janitor_is(pid_t pid);
/* Whether it got this signal too; asking forgets it. */
bool janitor_got_signal(const struct janitor *janitor, int number);
/* Should clrace end from now on without janitor_stop, the traces stay, and the user is told. */
void janitor_save_traces(const struct janitor *janitor);
/* Returns once the folder is gone. The janitor that started last must stop first. */
void janitor_stop(struct janitor *janitor);

#endif
