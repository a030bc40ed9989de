/* Reads one stream as whole calls and notes. */
#ifndef CLRACE_TRACE_CALLS_H
#define CLRACE_TRACE_CALLS_H

#include "trace/catalogue.h"
#include "trace/stream.h"

/* Gives false at the end of the stream or at a fault, as its state tells. A call whose return is at
 * or after `horizon_ns` counts as one that never returned. */
bool calls_next(struct stream *stream, const struct catalogue *catalogue, uint64_t horizon_ns,
                struct trace_record *record);
/* Looks again for the return of the call that calls_next gave last. */
void calls_read_return(struct stream *stream, uint64_t horizon_ns, struct trace_record *record);

#endif
