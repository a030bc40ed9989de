/* What running a program again has shown about a finding. */
#ifndef CLRACE_FINDING_PROOF_H
#define CLRACE_FINDING_PROOF_H

#include "base/array.h"

#include <stdint.h>

enum proof_outcome {
    PROOF_NOT_SOUGHT,
    PROOF_REPRODUCED,  /* the other order ran, and the result differed */
    PROOF_SAME_RESULT, /* both orders ran, and nothing differed */
    PROOF_ORDERED,     /* the other order cannot happen */
    PROOF_UNDECIDED
};

/* Indices of sites, in the order that a proof forces; it holds back the last. One past the
 * finding's last site stands for a deed of the host that has none. */
struct forced_order {
    size_t count, sites[3];
};

struct finding_proof {
    enum proof_outcome outcome;
    const char *detail;
    const char *schedule; /* for CLRACE_FORCE; NULL if no order was forced */
};

static inline const char *proof_outcome_name(enum proof_outcome outcome)
{
    static const char *const names[] = {[PROOF_REPRODUCED] = "reproduced",
                                        [PROOF_SAME_RESULT] = "same-result",
                                        [PROOF_ORDERED] = "ordered",
                                        [PROOF_UNDECIDED] = "undecided"};
    return names[outcome];
}

/* One of the times that a finding was seen: two calls, or a call and a deed of the host. */
struct encounter {
    size_t process; /* filled in by the report */
    struct moment {
        uint32_t thread;
        uint64_t time_ns;
    } earlier, later;
};

typedef ARRAY(struct encounter) encounter_list;

/* A finding that has this many may have had more. */
enum { MOST_ENCOUNTERS = 1 << 16 };

#endif
