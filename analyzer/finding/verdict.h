/* What the rules conclude about one trace. A zeroed verdict is empty. */
#ifndef CLRACE_FINDING_VERDICT_H
#define CLRACE_FINDING_VERDICT_H

#include "finding/finding.h"

/* Something that was not checked. */
struct gap {
    const char *reason, *remedy;
    const char *unit; /* static: "launch", "call" or "command"; NULL if there is no count */
    uint64_t count;
    rule_set rules;         /* those that may have missed something; 0 for any */
    bool is_intended;       /* the user switched the check off */
    process_list processes; /* filled in by the report; empty if it is about the whole run */
};

struct verdict_totals {
    uint64_t calls, commands, threads, queues, launches, launches_without_source;
    uint64_t launches_partly_checked; /* they have source, but a rule left something open */
    bool truncated, damaged;
    uint64_t suppressed; /* findings that were left out */
};

typedef ARRAY(struct finding) finding_list;
typedef ARRAY(struct gap) gap_list;

struct verdict {
    finding_list findings;
    /* What the user should know but is no hazard. Of a finding they have only the text, the count,
     * the sites and the origins. */
    finding_list remarks;
    gap_list gaps;
    struct verdict_totals totals;
    ARRAY(const char *) devices; /* "platform: device" */
    struct arena arena;          /* keeps the text of gaps and devices, which is not yet inert */
};

/* What the maker of a verdict needs from its reader. */
struct findings_options {
    bool disabled[RULE_COUNT];
    stack_resolver *resolve; /* NULL to leave every stack empty */
    /* Asked, unless NULL, when there is no room for more findings: those that the reader would
     * leave out anyway are only counted. */
    bool (*is_suppressed)(void *context, const struct finding *finding);
    bool keeps_encounters;
    size_t extra_room; /* for those that the reader can tell only once it has all */
    void *context;
};

/* Equal reasons are one gap. If the list has that of `gap`, this adds to its count and gives it. */
struct gap *gaps_join(gap_list *gaps, const struct gap *gap);
/* Copies its text. */
void verdict_add_gap(struct verdict *verdict, struct gap gap);
/* A blank one that was seen once, valid until the next is added. */
struct finding *verdict_add_remark(struct verdict *verdict);
void finding_list_free(finding_list *list);
void verdict_free(struct verdict *verdict);

#endif
