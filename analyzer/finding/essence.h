/* What makes two stacks one place in a program, so that one bug is one finding. */
#ifndef CLRACE_FINDING_ESSENCE_H
#define CLRACE_FINDING_ESSENCE_H

#include "finding/stack.h"

struct essence {
    struct stack stack;
    size_t caller_count; /* the frames of the call itself: more than one if it was inlined */
    bool is_open;        /* it lacks its outer callers, so it may be part of another */
};

/* Leaves out the turns of a recursion, and whatever a callback happened to interrupt. The arena
 * keeps the frames. */
struct essence essence_of(const struct stack *stack, struct arena *arena);
/* Equal for the stacks of one trace whose essences have the same call and the same own frames. */
uint64_t essence_hash(const struct stack *stack);

#endif
