/* spin-wait: loops that can go round without coming any nearer to their end. */
#ifndef CLRACE_KERNEL_CHECKS_SPIN_H
#define CLRACE_KERNEL_CHECKS_SPIN_H

#include "kernel/checks/spin_report.h"

enum { MAX_SPIN_REPORTS = 16 };

/* Sets `waits` for the header of each such loop. The first ones get a hazard each, in that order.
 */
void spin_check(const struct kernel_code *code, bool *waits, struct hazards *hazards);

#endif
