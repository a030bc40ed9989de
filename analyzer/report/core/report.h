/* The verdicts on any number of traces, resolved and merged: the data that every format prints.
 * All text is inert (see words_inert) and kept by the arena. A zeroed report is empty. */
#ifndef CLRACE_REPORT_CORE_REPORT_H
#define CLRACE_REPORT_CORE_REPORT_H

#include "finding/stack.h"
#include "finding/verdict.h"

/* See verdict_site. */
struct site {
    const char *role, *detail, *call, *kernel;
    uint32_t thread, queue;
    uint64_t time_ns;
    const struct stack *stack, *nearby_stack; /* never NULL, but maybe empty */
    struct frame source;                      /* in the kernel's code, if it has a line */
    uint64_t first_byte, end_byte;
};

/* A line of a kernel that stands for itself; another site of its finding is the launch. */
static inline bool site_is_within_kernel(const struct site *site)
{
    return site->source.line && site->stack->count == 0 && site->queue == 0;
}

/* What stands beside its role; may be NULL. */
static inline const char *site_description(const struct site *site)
{
    return site->detail || site_is_within_kernel(site) ? site->detail : site->call;
}

struct origin {
    const char *object;
    const struct stack *stack;
};

/* See verdict_finding. */
struct finding {
    enum rule rule;
    enum severity severity;
    uint64_t count;
    const char *message, *explanation, *fix;
    struct site *sites;
    struct origin *origins;
    size_t site_count, origin_count;
    uint64_t storage_size, overlap_first, overlap_end;
    size_t edge_from, edge_to;
    /* Indices in report.processes: the one that the sites are from, and all that had it. */
    size_t process;
    ARRAY(size_t) processes;
};

struct process {
    const char *trace_path; /* not inert: it is there to be opened */
    const char *host, *command;
    uint32_t pid;
    int32_t rank;             /* under MPI, else -1 */
    uint64_t created_unix_ns; /* when its times begin; 0 if unknown */
};

struct gap {
    const char *reason, *remedy, *unit;
    uint64_t count;
};

struct unused_suppression {
    const char *file, *text;
    size_t line;
};

struct report {
    struct arena arena;
    ARRAY(struct finding) findings;
    ARRAY(struct process) processes;
    ARRAY(struct gap) gaps;    /* what was not checked */
    ARRAY(const char *) notes; /* why sites lack lines */
    ARRAY(const char *) devices;
    ARRAY(struct unused_suppression) unused_suppressions;
    struct verdict_totals totals;
    uint64_t suppressed;
    /* What was checked, if not traces: "3 kernels in 2 files". */
    const char *subject;
    /* Borrowed, for the formats that read the traces again. */
    const char *const *search_paths;
    size_t search_path_count;
};

typedef const struct stack *stack_resolver(void *context, uint32_t id);

/* `process` and `resolve` are NULL for a verdict that has no trace. */
void report_add_verdict(struct report *report, const struct verdict *verdict,
                        const struct process *process, stack_resolver *resolve, void *context);
void report_add_gap(struct report *report, struct gap gap);
__attribute__((format(printf, 2, 3))) void report_note(struct report *report, const char *format,
                                                       ...);
/* Moves all of `other` into `report`. */
void report_absorb(struct report *report, struct report *other);
/* Joins the findings of one rule at the same sites, and puts errors first. */
void report_merge_findings(struct report *report);
/* The most frames of a helper that a site shares with another: see stack_shared_depth. */
size_t finding_helper_depth(const struct finding *finding, size_t site);
size_t report_count(const struct report *report, enum severity severity);
void report_free(struct report *report);

#endif
