/* The values of CLRACE_STOP for a trace's findings. */
#ifndef CLRACE_REPLAY_STOPS_H
#define CLRACE_REPLAY_STOPS_H

#include "finding/verdict.h"
#include "trace/trace.h"

/* For those that have none, by a further pass over the trace. */
void stops_add(struct verdict *verdict, const char *trace_path);

/* Where no further pass is possible: the names of the latest calls. */
struct recent_calls *recent_calls_new(struct trace *trace);
/* Give it the entry of every record in turn. It names the findings before it forgets their calls.
 */
void recent_calls_take(struct recent_calls *recent, const struct trace_record *record,
                       struct verdict *so_far);
/* Names the remaining findings, and frees it. */
void recent_calls_finish(struct recent_calls *recent, struct verdict *verdict);

#endif
