/* The hazards within one launch that show without its data. */
#ifndef CLRACE_KERNEL_CHECKS_CHECK_H
#define CLRACE_KERNEL_CHECKS_CHECK_H

#include "kernel/ir/launch.h"
#include "kernel/ir/summary.h"

struct kernel_code;
struct checks;

enum kernel_hazard_kind { KERNEL_BARRIER_DIVERGENCE, KERNEL_SPIN_WAIT, KERNEL_WORK_ITEM_RACE };

struct kernel_hazard {
    enum kernel_hazard_kind kind;
    bool proven;
    const char *message; /* one line */
    const char *explanation, *fix;
    struct kernel_witness {
        const char *role;   /* a word: "barrier", "branch", "loop", "read", "write" */
        const char *detail; /* the work-items and bytes, or NULL */
        const struct kernel_place *place;
    } witnesses[4];
    size_t witness_count;
};

struct kernel_verdict {
    const struct kernel_hazard *hazards;
    size_t count;
    const char *unchecked; /* why a check could not be finished, or NULL */
};

/* The hazards in a launch, or with NULL those that need no launch. Cheap enough to call for every
 * launch. Valid until the next call on this analyzer. */
struct kernel_verdict kernel_check(struct kernel_code *code, const struct kernel_launch *launch);

void checks_free(struct checks *checks);

#endif
