#include "kernel/checks/executed.h"

#include "kernel/checks/incident.h"

/* The tiers may blame different lines of one loop, or different barriers of one branch. */
static const struct kernel_hazard *find_known(const struct kernel_verdict *known,
                                              const struct kernel_hazard *hazard)
{
    bool lines_may_differ = hazard->rule == RULE_SPIN_WAIT ||
                            hazard->rule == RULE_BARRIER_DIVERGENCE ||
                            hazard->rule == RULE_UNWAITED_COPY;
    for (size_t i = 0; i < known->count; i++)
        if (known->hazards[i].rule == hazard->rule &&
            (lines_may_differ || hazards_are_one_bug(&known->hazards[i], hazard)))
            return &known->hazards[i];
    return NULL;
}

void executed_hazards(const struct kernel_code *code, const struct kernel_launch *launch,
                      const struct kernel_verdict *known, const struct execute_result *result,
                      struct hazards *hazards)
{
    struct grid grid;
    if (!grid_from(&grid, &code->ir, &launch->geometry))
        return;
    /* A lock that lacks a fence is a part of the bug that the lock is. */
    bool spins = find_known(known, &(struct kernel_hazard){.rule = RULE_SPIN_WAIT});
    for (size_t i = 0; i < result->hazard_count; i++)
        if (!spins || result->hazards[i].doubt != EXECUTE_CUSTOMARY)
            incident_report(code, launch, &grid, &result->hazards[i], hazards);
    for (size_t i = hazards->list.count; i-- > 0;) {
        struct kernel_hazard *hazard = &hazards->list.items[i];
        const struct kernel_hazard *twin = find_known(known, hazard);
        if (twin && hazard->proven && !twin->proven) {
            hazard->bug = twin->bug;
            hazard->blames_launch = twin->blames_launch;
        } else if (twin) {
            hazards_drop(hazards, i);
        }
    }
}
