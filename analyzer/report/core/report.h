/* The verdicts on any number of traces, merged: the data that every format prints.
 * All text is inert (see words_inert) and kept by the arena. A zeroed report is empty. */
#ifndef CLRACE_REPORT_CORE_REPORT_H
#define CLRACE_REPORT_CORE_REPORT_H

#include "finding/verdict.h"

#include <stdio.h>

struct process {
    const char *trace_path; /* not inert: it is there to be opened */
    const char *host, *command;
    uint32_t pid;
    int32_t rank;               /* under MPI, else -1 */
    uint64_t created_unix_ns;   /* when its times begin; 0 if unknown */
    const char *level, *ending; /* static: "standard", "exited" */
};

/* Of the program that clrace started, now or when it recorded; all NULL if that is unknown. */
struct run_facts {
    const char *program, *host;
    const char *ending; /* "exited with status 1" */
    int status;         /* as a shell would give it */
};

struct unused_suppression {
    const char *file, *text;
    size_t line;
};

struct report {
    struct arena arena;
    finding_list findings, remarks;
    finding_list withdrawn; /* by a proof */
    const char *rerun;      /* the command that runs the program again, if proofs were sought */
    struct run_facts run;
    ARRAY(struct process) processes;
    gap_list gaps;             /* what was not checked */
    ARRAY(const char *) notes; /* why sites lack lines */
    ARRAY(const char *) devices;
    ARRAY(struct unused_suppression) unused_suppressions;
    struct verdict_totals totals;
    uint64_t suppressed_gaps;
    /* What was checked, if not traces: "3 kernels in 2 files". */
    const char *subject;
    /* Borrowed, for the formats that read the traces again. */
    const char *const *search_paths;
    size_t search_path_count;
};

/* A way to write a report. */
typedef void report_writer(struct report *report, FILE *stream);

/* Takes over the verdict. `process` is NULL for one that has no trace. */
void report_add_verdict(struct report *report, struct verdict *verdict,
                        const struct process *process);
/* Copies its text and its list of processes. */
void report_add_gap(struct report *report, struct gap gap);
__attribute__((format(printf, 2, 3))) void report_note(struct report *report, const char *format,
                                                       ...);
/* Moves all of `other` into `report`. */
void report_absorb(struct report *report, struct report *other);
size_t report_count(const struct report *report, enum severity severity);
void report_free(struct report *report);

#endif
