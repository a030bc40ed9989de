/* Where a launched program's traces go: its value of CLRACE_TRACE. */
#ifndef CLRACE_CLI_PROCESS_DESTINATION_H
#define CLRACE_CLI_PROCESS_DESTINATION_H

#include <stdbool.h>

/* Each MPI rank's clrace begins a run of its own, so the ranks would replace each other's files.
 * Gives what keeps this rank's apart. */
const char *destination_rank_ending(const char *path);
/* For the path of --trace. The caller frees it. */
char *destination_for(const char *path);
/* Whether the layer could have written a trace there. */
bool destination_is_writable(const char *destination);

#endif
