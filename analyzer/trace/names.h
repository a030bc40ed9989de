/* Gives calls of a trace the names of clrace/naming.h. */
#ifndef CLRACE_TRACE_NAMES_H
#define CLRACE_TRACE_NAMES_H

#include "trace/trace.h"

#include <clrace/schedule.h>

struct namer *namer_new(struct trace *trace);
/* Give it the entry of every record in turn. What is no call gets an occurrence of 0. */
struct call_name namer_take(struct namer *namer, const struct trace_record *record);
void namer_free(struct namer *namer);

/* Asks for the call that a thread begins at a time, or is in then, or else makes next. */
struct named_call {
    uint32_t thread;
    uint64_t time_ns;
    /* A buffer that is alive then, for `bytes`; with 0 it is the one that a transfer writes. */
    uint64_t buffer;

    /* The answer. */
    struct call_name name; /* its occurrence is 0 if there is no such call */
    uint64_t entry_ns;
    uint64_t idle_ns; /* the thread's latest sign of life before the time, or its creation */
    /* For a map: the command just before it on its queue, if the thread has not waited since. */
    struct call_name feeder;
    struct schedule_bytes bytes; /* the buffer's name, and the range that a transfer writes */
};

/* Reads as much of the trace as that takes. One that cannot be opened gives no answers. */
void names_find(const char *trace_path, struct named_call *const *calls, size_t count);

#endif
