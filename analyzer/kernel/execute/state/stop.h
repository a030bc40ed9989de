/* Ending a pass early. The first reason counts. */
#ifndef CLRACE_KERNEL_EXECUTE_STATE_STOP_H
#define CLRACE_KERNEL_EXECUTE_STATE_STOP_H

#include "kernel/execute/state/state.h"

/* Both give false, so that a caller can return it. */
bool stop_run(struct run *run, enum run_stop stop);
__attribute__((format(printf, 4, 5))) bool
stop_explained(struct run *run, enum run_stop stop, const char *remedy, const char *format, ...);
/* Leaves the item's fibre for good. */
_Noreturn void stop_item(struct run_item *item, enum run_stop stop);
/* A hook: the item has come to code that cannot be run, which the site's function describes. */
_Noreturn void stop_at_unknown(struct run_item *item, const struct run_site *site);

extern const char stop_other_means[];

#endif
