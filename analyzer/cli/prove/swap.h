/* Forces both orders of a suspect's example, and compares the results. */
#ifndef CLRACE_CLI_PROVE_SWAP_H
#define CLRACE_CLI_PROVE_SWAP_H

#include "cli/prove/suspect.h"
#include "cli/prove/trial.h"

/* A second way to hold, and each order twice. */
enum { SWAP_MOST_RUNS = 5, SWAP_TOGETHER_RUNS = 2, SWAP_LEAST_TOGETHER = 3 };

/* Settles it, or leaves it with a doubt. */
void swap_alone(struct trial_bench *bench, struct suspect *suspect);
/* Swaps errors that lie apart in time in one run. If nothing at all differs, that settles them;
 * a difference could be due to any, so it settles none. */
void swap_together(struct trial_bench *bench, suspect_list *suspects);

#endif
