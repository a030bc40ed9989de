/* host-memory-race between a command and the host. The layer notes what happened to lent memory;
 * this judges whether the command still had it, and whether another command could be the cause. */
#ifndef CLRACE_RULES_HOST_LOANS_H
#define CLRACE_RULES_HOST_LOANS_H

#include "rules/host_accesses.h"

/* A zeroed one is empty. */
struct loans {
    ARRAY(struct loan) list; /* in order of enqueue */
    size_t next_compaction;
    /* Where writers that were dropped while pending may still write. */
    uint64_t forgotten_first, forgotten_end;
    uint64_t compacted_ns;
    bool has_ended_writer;
    struct command *native_kernel; /* the latest; its function may write any host memory */
};

void host_loans_note_command(struct loans *loans, struct rules *rules, const struct event *event);
/* These judge the current note: one of a loan's fate, and one of an access to lent memory. */
void host_loans_judge_fate(struct loans *loans, struct rules *rules);
void host_loans_judge_access(struct loans *loans, struct host_accesses *accesses,
                             struct rules *rules);
void host_loans_finish(struct loans *loans, struct rules *rules);

#endif
