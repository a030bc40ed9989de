/* The values of CLRACE_STOP for a trace's findings. */
#ifndef CLRACE_REPLAY_STOPS_H
#define CLRACE_REPLAY_STOPS_H

#include "finding/verdict.h"

/* Reads the trace again, as far as its last finding. */
void stops_add(struct verdict *verdict, const char *trace_path);

#endif
