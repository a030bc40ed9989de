/* What race.c finds and race_report.c words. */
#ifndef CLRACE_KERNEL_CHECKS_RACE_H
#define CLRACE_KERNEL_CHECKS_RACE_H

#include "kernel/checks/hazard.h"

enum visit_kind { VISIT_READ, VISIT_WRITE, VISIT_ATOMIC_READ, VISIT_ATOMIC_WRITE, VISIT_KINDS };

/* One certain access by one work-item. */
struct visit {
    uint64_t storage, start, end;
    uint64_t phase; /* stands for the barriers passed so far */
    uint64_t value; /* the first lane that a write stores */
    const struct ir_op *op;
    uint32_t object;
    uint16_t group, item; /* the group's place in the sample, and the linear local id */
    uint8_t kind;
    bool is_buffer, is_local, has_value;
};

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

void race_report(const struct kernel_code *code, const struct machine *machine,
                 const struct conflict *conflict, struct hazards *hazards);

#endif
