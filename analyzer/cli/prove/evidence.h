/* What a trial with one thread delayed shows of the warnings. */
#ifndef CLRACE_CLI_PROVE_EVIDENCE_H
#define CLRACE_CLI_PROVE_EVIDENCE_H

#include "cli/prove/holds.h"
#include "cli/prove/lapses.h"
#include "cli/prove/suspect.h"

#include <glib.h>

struct evidence {
    const struct trial *trial;
    const struct holds *holds;
    struct lapses lapses;
    uint32_t thread;
    bool is_repeat; /* an earlier trial has delayed the same calls */
};

/* Leaves a doubt if a later call did not wait for its earlier one. */
void evidence_against(const struct evidence *evidence, struct suspect *suspect);
/* Looks at the trial's pairs whose ways are in `ways`. Where the later call plainly waited, the way
 * goes into `borne_out`. The result has the other pairs, which need a longer delay. */
pair_list evidence_for(const struct evidence *evidence, GHashTable *ways, GHashTable *borne_out);

#endif
