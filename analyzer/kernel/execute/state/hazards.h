/* The hazards of a pass: the first of each kind at each pair of lines. */
#ifndef CLRACE_KERNEL_EXECUTE_STATE_HAZARDS_H
#define CLRACE_KERNEL_EXECUTE_STATE_HAZARDS_H

#include "kernel/execute/state/state.h"

struct run_hazard {
    enum execute_hazard_kind kind;
    enum execute_doubt doubt;
    enum execute_gap gap;
    struct execute_target target;
    struct run_witness witnesses[2]; /* one that is absent has no site */
    int64_t texel[3];
};

/* Stops a pass that runs in parallel, whose witness would be a matter of chance. */
void hazards_add(struct run *run, struct run_hazard hazard);
/* For what one item does. The quick pass stops instead. */
void hazards_add_for(struct run_item *item, struct run_hazard hazard);
/* Moves the hazards into the result. */
void hazards_collect(struct run *run, struct execute_result *result);

extern const struct execute_target hazards_no_target;

#endif
