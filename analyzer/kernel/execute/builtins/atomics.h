/* Atomic operations. */
#ifndef CLRACE_KERNEL_EXECUTE_BUILTINS_ATOMICS_H
#define CLRACE_KERNEL_EXECUTE_BUILTINS_ATOMICS_H

#include "kernel/execute/state/state.h"

/* A hook, which gives the old value. `manner` is the order, plus the scope times 256. In the
 * careful pass the item's first taint is that of the operand, and then of the result. */
uint64_t atomics_apply(struct run_item *item, const struct run_site *site, uint64_t pointer,
                       uint64_t operand, uint64_t expected, uint64_t manner);
/* A hook of the quick pass, for a write with a root and the device's scope whose result is not
 * used. The access has been checked. */
void atomics_apply_quickly(struct run_item *item, const struct run_site *site, uint8_t *data,
                           uint64_t operand);

#endif
