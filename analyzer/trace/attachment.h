/* Bytes that the command adds to a trace once its process has ended. */
#ifndef CLRACE_TRACE_ATTACHMENT_H
#define CLRACE_TRACE_ATTACHMENT_H

#include "trace/chunk.h"

#include <clrace/records.h>

/* They take the place of any earlier ones; trace_attachment reads them. Gives NULL, or a line with
 * the cause of a failure for the caller to free. The trace stays valid either way. */
char *attachment_add(const char *path, struct trace_bytes bytes);

struct attached_run {
    const char *program, *ending; /* "app", "exited with status 1" */
    int status;
};

/* The same for pairs of texts, each ended by a NUL, and further pairs that describe the run. */
char *attachment_add_run(const char *path, struct trace_bytes pairs, struct attached_run run);
/* Its texts are NULL if the attachment describes no run. */
struct attached_run attachment_run(struct trace_bytes attachment);

/* A copy in `allotment` of the last attachment in the stream that begins with `first`, if any. */
struct trace_bytes attachment_read(struct source *source, struct chunk *first,
                                   struct allotment *allotment);

#endif
