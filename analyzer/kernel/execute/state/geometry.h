/* How a launch divides into groups and items. */
#ifndef CLRACE_KERNEL_EXECUTE_STATE_GEOMETRY_H
#define CLRACE_KERNEL_EXECUTE_STATE_GEOMETRY_H

#include "kernel/execute/state/state.h"

/* Fills in the run's shape, or stops the run. */
bool geometry_plan(struct run *run);
/* Makes a group with the run's shape the one of this number. */
void geometry_place_group(const struct run *run, uint64_t number, struct run_group *group);
void geometry_identify(const struct run *run, uint64_t item, struct execute_event *event);

#endif
