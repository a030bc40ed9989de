/* The wording of work-item-race. */
#ifndef CLRACE_KERNEL_CHECKS_RACE_REPORT_H
#define CLRACE_KERNEL_CHECKS_RACE_REPORT_H

#include "kernel/checks/naming.h"

/* Why a race is only a warning. */
enum race_doubt {
    RACE_PROVEN,
    RACE_SAME_VALUE,
    RACE_UNKNOWN_VALUES,
    RACE_VOLATILE_READ,
    RACE_OPEN_SIZE,
    RACE_CUSTOMARY,
    RACE_INEXACT
};

struct race_story {
    struct execute_event events[2]; /* the first writes */
    struct execute_target targets[2];
    enum execute_gap gap;
    enum race_doubt doubt;
};

void race_report(const struct kernel_code *code, const struct grid *grid,
                 const struct race_story *story, struct hazards *hazards);
void race_report_incident(const struct kernel_code *code, const struct grid *grid,
                          const struct execute_hazard *incident, struct hazards *hazards);

#endif
