/* Runs the usual order beside a trial of the other one, and sees whether the results differ. */
#ifndef CLRACE_CLI_PROVE_ORDERS_H
#define CLRACE_CLI_PROVE_ORDERS_H

#include "cli/prove/suspect.h"
#include "cli/prove/trial.h"

enum { ORDERS_MOST_RUNS = 3 };

enum attempt {
    ATTEMPT_DONE,
    ATTEMPT_FAILED, /* the order was not taken, or no run was left */
    ATTEMPT_STRAYED /* the calls were not there to be ordered */
};

/* The step that forces what the first run did. */
struct schedule_step orders_usual(struct schedule_step other);
/* If it is done, the suspect is reproduced, or else still open since nothing differed. */
enum attempt orders_compare(struct trial_bench *bench, struct suspect *suspect,
                            const struct trial *other);

#endif
