/* Where the trace goes. */
#ifndef CLRACE_RECORD_PATH_H
#define CLRACE_RECORD_PATH_H

#include <clrace/format.h>
#include <limits.h>

/* The rank that an MPI launcher gave this process, or -1. */
int32_t path_rank(void);

/* Expands CLRACE_TRACE to an absolute path that no other process of the run has taken, and creates
 * the file with this header. Gives an open descriptor, or prints the cause and gives -1. */
int path_claim(char path[PATH_MAX], const struct format_header *header);

#endif
