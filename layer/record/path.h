/* Where the trace goes, and how it is found again. */
#ifndef CLRACE_RECORD_PATH_H
#define CLRACE_RECORD_PATH_H

#include <clrace/format.h>
#include <limits.h>
#include <stdbool.h>

/* Expands CLRACE_TRACE to an absolute path that no other process is using, and creates the file
 * with this header. Gives an open descriptor, or -1 with errno set: to EEXIST for a file that is
 * no trace. */
int path_claim(const struct format_header *header);
/* The path that was claimed, or tried last. */
const char *path_of_trace(void);
/* Gives another descriptor, or -1 with errno set: to ESTALE if another file has taken the path. */
int path_reopen(const struct format_header *header);
/* Before the process gives up its rights: keeps a descriptor, unless a launcher can give one. */
void path_hold(const struct format_header *header);
/* In the child of a fork. */
void path_abandon(void);

#endif
