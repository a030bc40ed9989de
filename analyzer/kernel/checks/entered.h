/* Which spin loops a launch may go round. */
#ifndef CLRACE_KERNEL_CHECKS_ENTERED_H
#define CLRACE_KERNEL_CHECKS_ENTERED_H

#include "kernel/checks/spin.h"

/* `waits` is as spin_check sets it. */
struct slice *entered_slice(const struct ir *ir, const bool *waits);
/* A bit for each hazard of spin_check. */
uint32_t entered_check(struct kernel_code *code, const struct slice *slice, const bool *waits,
                       const struct kernel_launch *launch);

#endif
