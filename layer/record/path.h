/* Where the trace goes. */
#ifndef CLRACE_RECORD_PATH_H
#define CLRACE_RECORD_PATH_H

#include <clrace/format.h>
#include <limits.h>

/* Expands CLRACE_TRACE to an absolute path that no other process of the run has taken, and creates
 * the file with this header. Gives an open descriptor, or prints the cause and gives -1. */
int path_claim(char path[PATH_MAX], const struct format_header *header);

#endif
