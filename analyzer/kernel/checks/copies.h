/* The events of asynchronous copies. */
#ifndef CLRACE_KERNEL_CHECKS_COPIES_H
#define CLRACE_KERNEL_CHECKS_COPIES_H

#include "kernel/abstract/machine.h"

/* Of the copy that a watched access belongs to; 0 if it is unknown. */
static inline uint64_t copy_event(const struct machine *machine, const struct step *access)
{
    const struct value *event = machine_operand(machine, access, IR_DATA);
    return value_is_constant(event) ? event->constant : 0;
}

static inline bool wait_is_known(const struct machine *machine, const struct step *wait)
{
    for (uint32_t i = 1; i < wait->op->operands.count; i++)
        if (!value_is_constant(machine_operand(machine, wait, i)))
            return false;
    return wait->op->operands.count > 1;
}

/* Whether a watched barrier may wait for that event. */
static inline bool wait_may_end(const struct machine *machine, const struct step *barrier,
                                uint64_t event)
{
    if (!(barrier->op->flags & IR_ENDS_COPIES))
        return false;
    if (!event || !wait_is_known(machine, barrier))
        return true;
    for (uint32_t i = 1; i < barrier->op->operands.count; i++)
        if (machine_operand(machine, barrier, i)->constant == event)
            return true;
    return false;
}

#endif
