/* What the rules conclude about one trace. Stacks are still ids of that trace; report/ resolves,
 * merges and prints them. Every string is owned, and NULL where it does not apply. */
#ifndef CLRACE_FINDING_VERDICT_H
#define CLRACE_FINDING_VERDICT_H

#include "base/array.h"
#include "finding/rule.h"

#include <stdbool.h>
#include <stdint.h>

struct verdict_site {
    char *role;   /* a word: "write", "read", "set", "launch", "wait", "release", "barrier" */
    char *detail; /* "kernel scale, argument 0 'samples', bytes 0..4095" */
    char *call;   /* the OpenCL function, or "free" */
    char *kernel; /* its name, for suppressions */
    uint32_t thread;
    uint32_t queue;   /* from 1 in order of creation; 0 for a call on the host */
    uint64_t time_ns; /* with `thread`, this names a node of model/graph.h */
    uint32_t stack;
    /* For a stack that holds only the caller: that of the thread's next launch, or 0. */
    uint32_t nearby_stack;
    char *source_file, *source_text; /* in the kernel's code */
    uint32_t source_line;
    uint64_t first_byte, end_byte; /* the hull of its bytes in the finding's storage */
};

/* Where an object of the finding was made. */
struct verdict_origin {
    char *object; /* "buffer 3 (4096 bytes)", "queue 1" */
    uint32_t stack;
};

struct verdict_finding {
    enum rule rule;
    enum severity severity;
    uint64_t count;
    char *message;     /* one line: what happened */
    char *explanation; /* why; for a warning, what stands between it and proof */
    char *fix;
    ARRAY(struct verdict_site) sites;
    ARRAY(struct verdict_origin) origins;
    /* For conflicts over bytes; storage_size is 0 otherwise. */
    uint64_t storage_size, overlap_first, overlap_end;
    /* The fix orders sites[edge_from] before sites[edge_to]. Equal if it adds no such edge. */
    size_t edge_from, edge_to;
};

/* Something that was not checked. Equal reasons are one gap. */
struct verdict_gap {
    char *reason, *remedy;
    const char *unit; /* static: "launch", "call" or "command"; NULL if there is no count */
    uint64_t count;
};

struct verdict_totals {
    uint64_t calls, commands, threads, queues, launches, launches_without_source;
    bool truncated;
};

struct verdict {
    ARRAY(struct verdict_finding) findings;
    ARRAY(struct verdict_gap) gaps;
    struct verdict_totals totals;
    ARRAY(char *) devices; /* "platform: device" */
};

void verdict_free(struct verdict *verdict);

#endif
