/* The wording of spin-wait. */
#ifndef CLRACE_KERNEL_CHECKS_SPIN_REPORT_H
#define CLRACE_KERNEL_CHECKS_SPIN_REPORT_H

#include "kernel/abstract/code.h"
#include "kernel/checks/hazard.h"

enum spin_kind {
    SPIN_NONE,
    SPIN_NO_EXIT,
    SPIN_FIXED_EXIT,
    SPIN_ON_PLAIN_READ,
    SPIN_ON_FLAG,
    SPIN_ON_LOCK
};

/* `poll` is the load that the loop waits on, or NULL. */
void spin_report(const struct kernel_code *code, enum spin_kind kind, uint32_t header,
                 const struct ir_op *poll, struct hazards *hazards);

#endif
