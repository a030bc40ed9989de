/* Gives the findings of a run their proofs, by running the program again. */
#ifndef CLRACE_CLI_PROVE_PROVER_H
#define CLRACE_CLI_PROVE_PROVER_H

#include "cli/prove/trial.h"
#include "report/core/report.h"

/* `choice` is NULL for all findings, or else a number from 1, a rule or a place such as FILE:LINE;
 * false, after a complaint, if none fits. Findings that turn out ordered move to `withdrawn`. */
bool prover_run(struct trial_bench *bench, struct report *report, const char *choice);

#endif
