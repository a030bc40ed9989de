/* The wording of barrier-divergence, and what it needs to know. */
#ifndef CLRACE_KERNEL_CHECKS_BARRIER_REPORT_H
#define CLRACE_KERNEL_CHECKS_BARRIER_REPORT_H

#include "kernel/checks/naming.h"

struct barriers {
    struct slice *slice; /* NULL if whole groups reach every barrier alike in any launch */
    bool *controls;      /* by block: its branch bears on whether such a barrier is reached */
    const bool *waits;   /* by block: it is the header of a spin loop */
    const struct ir_op *unfollowed; /* a call for a sub-group that not all may reach, or NULL */
};

struct barrier_check {
    struct kernel_code *code;
    struct machine *machine;
    const struct barriers *barriers;
    struct hazards *hazards;
    bool is_trial; /* of a typical local size, for want of a launch */
};

struct passage {
    const struct ir_op *barrier;
    uint64_t turns;     /* stands for the turn that each loop around it is in; 0 in doubt */
    uint64_t arguments; /* stands for those of the call; 0 if they are unknown */
    bool is_doubtful;
};

/* What a box or a work-item did. */
struct journey {
    struct observer observer;
    const struct barriers *barriers;
    struct box box;
    uint64_t digest, fingerprint;
    uint32_t unsure_branch; /* a varying one whose way is unknown, or IR_NONE */
    const struct ir_op *unsure_barrier;
    const struct ir_op *unsure_arguments; /* a call whose arguments may differ unseen */
    /* Only for a witness. */
    uint64_t *decisions; /* by block */
    ARRAY(struct passage) passages;
};

/* Marks each block whose branch bears on whether `start` runs. */
void barrier_mark_controllers(const struct ir *ir, uint32_t start, bool *controls);

/* For two work-items of one group whose digests differ. */
void barrier_report_difference(const struct barrier_check *check, const struct journey pair[2]);
/* For a work-item whose unknown branch may go otherwise than that of another. */
void barrier_report_doubt(const struct barrier_check *check, const struct journey *unsure,
                          const struct box *other);

#endif
