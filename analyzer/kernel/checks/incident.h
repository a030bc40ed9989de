/* The wording of what either tier finds within a launch. */
#ifndef CLRACE_KERNEL_CHECKS_INCIDENT_H
#define CLRACE_KERNEL_CHECKS_INCIDENT_H

#include "kernel/checks/naming.h"

/* Adds a hazard, unless there is one of the same bug. */
void incident_report(const struct kernel_code *code, const struct kernel_launch *launch,
                     const struct grid *grid, const struct execute_hazard *incident,
                     struct hazards *hazards);

#endif
