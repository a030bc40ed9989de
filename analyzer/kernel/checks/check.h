/* The hazards within one launch that show without its data, and what is left for the data to say.
 */
#ifndef CLRACE_KERNEL_CHECKS_CHECK_H
#define CLRACE_KERNEL_CHECKS_CHECK_H

#include "kernel/checks/hazard.h"
#include "kernel/ir/launch.h"

struct kernel_code;
struct checks;

struct kernel_verdict {
    const struct kernel_hazard *hazards;
    size_t count;
    /* No rule is in two. The rest are settled for the whole launch, but for reads of global
     * memory that earlier commands have not written. */
    const struct open_question *questions;
    size_t question_count;
    bool has_weak_warning; /* one that the data could turn into an error */
};

/* The hazards in a launch, or with NULL those that need no launch. Cheap enough to call for every
 * launch. Valid until the next call on this analyzer. */
struct kernel_verdict kernel_check(struct kernel_code *code, const struct kernel_launch *launch);
void checks_free(struct checks *checks);

#endif
