/* What a run on the data adds to what a launch shows without it. */
#ifndef CLRACE_KERNEL_CHECKS_EXECUTED_H
#define CLRACE_KERNEL_CHECKS_EXECUTED_H

#include "kernel/checks/check.h"
#include "kernel/execute/execute.h"

/* `known` is the launch's kernel_check. A bug that is in both keeps its identity, and is added only
 * if the run proves what was a warning. */
void executed_hazards(const struct kernel_code *code, const struct kernel_launch *launch,
                      const struct kernel_verdict *known, const struct execute_result *result,
                      struct hazards *hazards);

#endif
