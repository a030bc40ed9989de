/* What race.c finds and race_report.c words. */
#ifndef CLRACE_KERNEL_CHECKS_RACE_H
#define CLRACE_KERNEL_CHECKS_RACE_H

#include "kernel/checks/hazard.h"
#include "kernel/checks/sample.h"

enum conflict_doubt {
    CONFLICT_PROVEN,
    CONFLICT_SAME_VALUE,
    CONFLICT_UNKNOWN_VALUES,
    CONFLICT_VOLATILE_READ,
    CONFLICT_OPEN_SIZE
};

struct conflict {
    struct visit sides[2]; /* the first writes */
    struct box items[2];
    enum conflict_doubt doubt;
};

void race_report(const struct kernel_code *code, const struct kernel_launch *launch,
                 const struct grid *grid, const struct conflict *conflict, struct hazards *hazards);
/* For a visit with a doubt that could be part of a race. */
void race_report_undecided(const struct kernel_code *code, const struct visit *visit,
                           struct hazards *hazards);

#endif
