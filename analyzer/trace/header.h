/* Opens a trace file, and reads and checks its header. */
#ifndef CLRACE_TRACE_HEADER_H
#define CLRACE_TRACE_HEADER_H

#include "trace/source.h"

#include <clrace/format.h>

/* Both give NULL, or the reason to refuse the file for the caller to free. */
char *header_open(struct source *source, const char *path, int access,
                  struct format_header *header);
/* Also sets the source's size and version. */
char *header_read(struct source *source, struct format_header *header);

#endif
