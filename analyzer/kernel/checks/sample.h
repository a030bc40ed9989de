/* What the work-items of some groups of a launch touch, one work-item at a time. */
#ifndef CLRACE_KERNEL_CHECKS_SAMPLE_H
#define CLRACE_KERNEL_CHECKS_SAMPLE_H

#include "kernel/abstract/code.h"
#include "kernel/checks/groups.h"

enum visit_kind { VISIT_READ, VISIT_WRITE, VISIT_ATOMIC_READ, VISIT_ATOMIC_WRITE, VISIT_KINDS };

/* One access by one work-item. */
struct visit {
    uint64_t storage, start, end;
    /* These stand for the barriers passed so far that fence its memory, and for the calls since the
     * last one that may order a part of the group, such as a sub-group's barrier. */
    uint64_t phase, sub_phase;
    uint64_t barriers; /* the same for all barriers, whatever they fence */
    uint64_t value;    /* the first lane that a write stores; for a copy, its event */
    const struct ir_op *op;
    const char *doubt; /* NULL if it is certain, and nothing but a barrier could order it */
    uint32_t object;
    uint16_t group, item; /* the group's place in the sample, and the linear local id */
    uint8_t kind;
    bool is_buffer, is_local, has_value;
};

struct sample {
    struct grid grid; /* where the driver picks the groups, these are only tiles to sample by */
    ARRAY(struct group) groups;
    ARRAY(struct visit) visits;
    int64_t steps;
    bool has_sub_phases;
    bool is_whole;     /* it has every access of the launch, and the phase of each is certain */
    bool is_cut_short; /* some work-item of these groups was not followed to its end */
};

struct sample_request {
    const struct kernel_launch *launch;
    const struct group *suspects; /* groups that must be in the sample */
    size_t suspect_count;
};

/* The slice watches the accesses that matter, and the barriers. */
struct sample sample_take(struct kernel_code *code, const struct slice *slice,
                          const struct sample_request *request);
void sample_free(struct sample *sample);

#endif
