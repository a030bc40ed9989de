/* Forces both orders of a suspect's example, and compares the results. */
#ifndef CLRACE_CLI_PROVE_SWAP_H
#define CLRACE_CLI_PROVE_SWAP_H

#include "cli/prove/suspect.h"
#include "cli/prove/trial.h"

/* A second way to hold, each order twice, and all again with other threads. */
enum { SWAP_MOST_RUNS = 10 };

size_t swap_most_runs(const struct suspect *suspect);
/* Settles it, or leaves it with a doubt. */
void swap_alone(struct trial_bench *bench, struct suspect *suspect);

size_t swap_together_runs(suspect_list *suspects);
/* Swaps errors that lie apart in time in one run. If nothing at all differs, that settles them;
 * a difference could be due to any, so it settles none. */
void swap_together(struct trial_bench *bench, suspect_list *suspects);

#endif
