/* The part of a kernel that some of its accesses or barriers depend on, laid out for running. */
#ifndef CLRACE_KERNEL_ABSTRACT_SLICE_H
#define CLRACE_KERNEL_ABSTRACT_SLICE_H

#include "kernel/ir/ir.h"
#include "kernel/ir/launch.h"

enum slice_interest {
    SLICE_IGNORES,
    SLICE_WATCHES,
    SLICE_WATCHES_DATA, /* also the value that a write stores */
    SLICE_WATCHES_UNSET /* also the operands that may have no value */
};

/* A step's index is also that of its value. */
struct step {
    const struct ir_op *op;
    uint32_t operands;     /* in slice.links, as steps; IR_NONE for one that is not needed */
    uint8_t operand_width; /* of the first */
    bool is_watched;
    bool is_blind; /* unknown whatever its operands are, which the slice leaves out */
};

struct slice_block {
    uint32_t first, first_plain, end; /* its phis, then its other steps */
    uint32_t branch; /* a step, or IR_NONE to go straight to where the branch rejoins */
    uint32_t entry;  /* the first block from here on with anything to do, or IR_NONE */
};

struct slice {
    const struct ir *ir;
    ARRAY(struct step) steps;
    ARRAY(uint32_t) links;
    struct slice_block *blocks;
    ARRAY(uint32_t) parameters; /* those whose value, shape or being null matters */
};

/* `interests` holds an enum slice_interest per op. With `follows_unknowns`, no step but a
 * collective is blind. */
struct slice *slice_new(const struct ir *ir, const uint8_t *interests, bool follows_unknowns);
void slice_free(struct slice *slice);
/* Equal for launches that the slice cannot tell apart. */
uint64_t slice_key(const struct slice *slice, const struct kernel_launch *launch);
uint64_t key_with_argument(uint64_t key, const struct kernel_argument *argument);

/* The key of something that holds one more word. */
static inline uint64_t key_with(uint64_t key, uint64_t word)
{
    __extension__ unsigned __int128 product =
        (unsigned __int128)(key ^ word ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#endif
