/* barrier-divergence: do all work-items of each group pass the same barriers? */
#ifndef CLRACE_KERNEL_CHECKS_BARRIER_H
#define CLRACE_KERNEL_CHECKS_BARRIER_H

#include "kernel/checks/barrier_report.h"

struct barriers barriers_find(const struct ir *ir, const bool *waits);
void barriers_free(struct barriers *barriers);
/* `launch` may be NULL. */
void barriers_check(struct kernel_code *code, const struct barriers *barriers,
                    const struct kernel_launch *launch, struct hazards *hazards);

#endif
