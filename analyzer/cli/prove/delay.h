/* Finds out whether something unseen orders every pair of a warning: if delaying the earlier call
 * also delays the later one, each time, it does.
 *
 * Only a run that delays one thread counts for an order, since two delays could cancel out. A
 * command is never held, only the thread that enqueues it and the call that finds it complete, so
 * the driver's way of sharing its time among queues plays no part. */
#ifndef CLRACE_CLI_PROVE_DELAY_H
#define CLRACE_CLI_PROVE_DELAY_H

#include "cli/prove/suspect.h"
#include "cli/prove/trial.h"

/* All take the open suspects that have pairs. */
size_t delay_usual_runs(const suspect_list *suspects);
size_t delay_most_runs(const suspect_list *suspects);
/* Settles each as ordered, or finds it overtaken, or leaves it with a doubt. */
void delay_try(struct trial_bench *bench, suspect_list *suspects);

#endif
