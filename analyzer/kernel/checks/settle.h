/* Settles a whole launch without its data, as far as that can be done: bounds, flags, races,
 * copies, and local and private memory that is read before it is written. */
#ifndef CLRACE_KERNEL_CHECKS_SETTLE_H
#define CLRACE_KERNEL_CHECKS_SETTLE_H

#include "kernel/abstract/code.h"
#include "kernel/checks/apart.h"
#include "kernel/checks/hazard.h"

struct settlement {
    struct hazards hazards;              /* it leaves races open, and never reports one */
    struct group suspects[MAX_SUSPECTS]; /* groups in which accesses are likely to race */
    size_t suspect_count;
    int64_t steps; /* that it took */
    bool ran_out;
};

struct slice *settle_slice(const struct ir *ir);
/* `arguments_alias` says whether one that is written shares memory with another. */
void settle_launch(struct kernel_code *code, const struct slice *slice,
                   const struct kernel_launch *launch, bool arguments_alias, int64_t steps,
                   struct settlement *settlement);

#endif
