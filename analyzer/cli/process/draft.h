/* The next contents of a regular file. A draft has no name until it is complete, so however clrace
 * ends, it leaves no half-written file. */
#ifndef CLRACE_CLI_PROCESS_DRAFT_H
#define CLRACE_CLI_PROCESS_DRAFT_H

#include <stdbool.h>
#include <stdio.h>

/* Both set errno when they fail. The caller flushes the draft first, and closes it afterwards. */
FILE *draft_open(const char *path);
bool draft_publish(FILE *draft, const char *path);

#endif
