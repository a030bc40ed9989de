/* Finds trace files. */
#ifndef CLRACE_CLI_PROCESS_TRACES_H
#define CLRACE_CLI_PROCESS_TRACES_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

/* A zeroed list is empty. No file is in it twice. */
struct traces {
    ARRAY(char *) paths;
    struct known_file *files;
    const char *data_folder; /* borrowed; NULL if their data files lie beside them */
};

/* Whether a file begins as a trace of any version does. */
bool traces_is_trace(const char *path);
/* A file, whatever it holds, or the traces in a folder. Gives an error, for the caller to free,
 * if a folder has none. */
char *traces_add(struct traces *traces, const char *path);
/* What the processes of one run wrote for this value of CLRACE_TRACE. */
void traces_add_run(struct traces *traces, const char *destination, uint64_t run_id);
/* Counts the PATH.NUMBER files that belong to the run of a listed PATH and are not listed. */
size_t traces_count_left_out(const struct traces *traces);
/* Whether each process ran its exit handlers. */
bool traces_have_exited(const struct traces *traces);
void traces_free(struct traces *traces);

#endif
