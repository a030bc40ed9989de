/* Accesses that only move when one number changes: a scalar argument or a global offset. One run
 * with that number as a further axis proves it for a whole range of values. */
#ifndef CLRACE_KERNEL_ABSTRACT_SHIFT_H
#define CLRACE_KERNEL_ABSTRACT_SHIFT_H

#include "kernel/abstract/machine.h"
#include "kernel/abstract/merge.h"

/* What is known for one argument of one kernel, or for all. A zeroed one knows nothing. */
struct shift {
    /* All that the accesses depend on: of the launch at hand, and of the one that is kept. */
    ARRAY(uint64_t) inputs, kept_inputs;
    accesses kept;       /* the footprint of one argument */
    size_t moving;       /* one of the inputs */
    uint64_t first, end; /* the values of it for which the proof holds */
    int64_t slope;       /* of that footprint, in bytes per unit */
    unsigned misses;
};

struct shift_question {
    const struct slice *slice;
    const struct kernel_launch *launch;
    /* With IR_NONE, the accesses to each buffer must move together and stay inside it, and nothing
     * else that the slice watches may change. */
    uint32_t argument;
    uint64_t size, slack; /* of that argument's memory */
};

/* Whether the launch does what the kept one did, but for a move. */
bool shift_covers(struct shift *shift, const struct shift_question *question);
/* Gives the footprint, if the proof covers the launch. */
bool shift_answer(struct shift *shift, const struct shift_question *question, accesses *footprint);
/* Takes a launch that was not covered, its complete footprint unless the question is about all
 * arguments, and the steps that it took. Now and then it tries a proof. */
void shift_learn(struct shift *shift, const struct shift_question *question,
                 const accesses *footprint, struct machine *machine, int64_t steps);
void shift_free(struct shift *shift);

#endif
