/* Atomic operations that mostly bring a loop nearer to its end, in the forms in which they take a
 * lock instead. `poll` is the load of one in that loop. */
#ifndef CLRACE_KERNEL_CHECKS_LOCK_FORMS_H
#define CLRACE_KERNEL_CHECKS_LOCK_FORMS_H

#include "kernel/ir/ir.h"

/* As in `while (atomic_max(lock, 1) != 0)`: what it stores keeps the loop going. */
bool bound_takes_lock(const struct ir *ir, uint32_t header, const struct ir_op *poll);
/* As in `cmpxchg(p, *p & ~1, *p | 1)`: it expects what it has read, but for a bit that another
 * work-item has to change. */
bool swap_takes_lock(const struct ir *ir, uint32_t header, const struct ir_op *poll);

#endif
