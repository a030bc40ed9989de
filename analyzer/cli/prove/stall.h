/* Proves the findings that are about a wait that may never end. */
#ifndef CLRACE_CLI_PROVE_STALL_H
#define CLRACE_CLI_PROVE_STALL_H

#include "cli/prove/suspect.h"
#include "cli/prove/trial.h"

/* Acts as a driver that starts nothing before a flush. */
void stall_unflushed(struct trial_bench *bench, struct suspect *suspect);
/* Acts as a driver that lets no command overtake another on its queue. */
void stall_in_order(struct trial_bench *bench, struct suspect *suspect);
/* Gives a wait during which the first run ended much more time. */
void stall_outwait(struct trial_bench *bench, struct suspect *suspect);

#endif
