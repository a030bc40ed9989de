/* A finding that is being proved, with the names of its calls. */
#ifndef CLRACE_CLI_PROVE_SUSPECT_H
#define CLRACE_CLI_PROVE_SUSPECT_H

#include "cli/prove/pairs.h"
#include "report/core/report.h"

enum suspect_kind {
    SUSPECT_NONE,     /* it is not about order */
    SUSPECT_COMMANDS, /* two commands, or one and a call that copies its memory */
    SUSPECT_CALLS,    /* two calls on one object */
    SUSPECT_CLOBBER,  /* a set and its launch, with `intruder` between them */
    SUSPECT_HOST,     /* a command, and the first call after the host's deed, if any */
    SUSPECT_FLUSH,    /* a command, and the wait or poll for it, if any */
    SUSPECT_QUEUED,   /* a command that a user event holds, and an awaited one behind it */
    SUSPECT_HANG      /* a wait, twice */
};

struct suspect {
    struct finding *finding;
    enum suspect_kind kind;
    struct pair example;
    struct named_call intruder;
    const char *noun;            /* of the call that is held: "launch", "write" */
    struct schedule_bytes bytes; /* those in conflict */
    pair_list pairs;             /* all that a warning was seen with, if it may be withdrawn */
    char *title;                 /* "memory-race at gain.c:39" */

    bool was_swapped;
    bool was_overtaken; /* under a delay; the example is then the pair that showed it */
    char *doubt;        /* why it is not settled yet */
};

typedef ARRAY(struct suspect) suspect_list;

struct suspect suspect_of(struct finding *finding);
/* Finds the names in the report's traces. */
void suspects_name(suspect_list *suspects, const struct report *report);
void suspect_free(struct suspect *suspect);

static inline bool suspect_is_open(const struct suspect *suspect)
{
    return suspect->finding->proof.outcome == PROOF_NOT_SOUGHT;
}

/* For a pair that was overtaken. */
void suspect_take_example(struct suspect *suspect, struct pair pair);

static inline bool suspect_is_warning(const struct suspect *suspect)
{
    return suspect->finding->severity == SEVERITY_WARNING;
}

/* A warning that both orders alone do not make an error, since the two may not conflict. */
static inline bool suspect_doubts_conflict(const struct suspect *suspect)
{
    return suspect_is_warning(suspect) && !suspect->finding->doubts_only_order;
}

/* Reverses the order that the report shows as forced. */
void suspect_turn_round(struct suspect *suspect);
/* `step` gives the schedule, unless it is NULL. Seeing both orders makes the finding an error. */
__attribute__((format(printf, 4, 5))) void suspect_settle(struct suspect *suspect,
                                                          enum proof_outcome outcome,
                                                          const struct schedule_step *step,
                                                          const char *format, ...);
__attribute__((format(printf, 2, 3))) void suspect_doubt(struct suspect *suspect,
                                                         const char *format, ...);

#endif
