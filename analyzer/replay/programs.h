/* Replays only how a trace's programs and kernels were made, which costs little more than reading
 * it. */
#ifndef CLRACE_REPLAY_PROGRAMS_H
#define CLRACE_REPLAY_PROGRAMS_H

#include "kernel/kernel.h"
#include "trace/trace.h"

/* What the drivers say about a trace's macros, so that it can be analysed where they are not
 * installed. For a trace whose process has just ended. The caller frees the bytes, or the error. */
struct trace_bytes programs_ask_drivers(const char *path, char **error);

/* `program` is its number in the trace, from 1. */
typedef void source_visitor(void *context, uint32_t program, struct trace_bytes source);

/* Visits each distinct source once: of all programs, or of those from which a kernel of this name
 * was created. A program made from a binary has the source that clrace remembers. */
void programs_visit_sources(struct trace *trace, const char *kernel, source_visitor *visit,
                            void *context);

#endif
