/* Replays only how a trace's programs and kernels were made, which costs little more than reading
 * it. */
#ifndef CLRACE_REPLAY_PROGRAMS_H
#define CLRACE_REPLAY_PROGRAMS_H

#include "kernel/kernel.h"
#include "trace/trace.h"

/* Keeps with a trace what the drivers say about its programs' macros, so that it can be analysed
 * where they are not installed. For a trace whose process has just ended. Gives NULL, or the cause
 * of a failure for the caller to free. */
char *programs_keep_answers(const char *path);

/* `program` is its number in the trace, from 1. */
typedef void source_visitor(void *context, uint32_t program, struct trace_bytes source);

/* Visits each distinct source once: of all programs, or of those from which a kernel of this name
 * was created. A program made from a binary has the source that clrace remembers. */
void programs_visit_sources(struct trace *trace, const char *kernel, source_visitor *visit,
                            void *context);

#endif
