/* One set of bytes that a command reads or writes, and how two commands stand to each other. */
#ifndef CLRACE_HISTORY_TOUCH_H
#define CLRACE_HISTORY_TOUCH_H

#include "model/model.h"

struct touch {
    struct command *command;
    struct memory *memory; /* NULL for plain host memory */
    struct region region;
    unsigned use; /* one enum kernel_use bit */
    int argument;
    const char *doubt;
    const struct kernel_place *place;
};

typedef ARRAY(struct touch) touch_array;

static inline bool touch_writes(const struct touch *touch)
{
    return touch->use & USES_WRITING;
}

static inline bool touch_is_atomic(const struct touch *touch)
{
    return touch->use & (KERNEL_READS_ATOMICALLY | KERNEL_WRITES_ATOMICALLY);
}

/* Over the same bytes, a plain write conflicts with all that any other use would. */
static inline unsigned operand_distinct_uses(const struct operand *operand)
{
    return !operand->needs_footprint && operand->uses & KERNEL_WRITES ? KERNEL_WRITES
                                                                      : operand->uses;
}

/* The operand as it was declared: all its uses and all its bytes. */
void touch_of_operand(struct touch *touch, struct command *command, const struct operand *operand);
/* Appends what the command really does to an operand, reading its kernel's code if need be. */
void touches_add(touch_array *touches, struct command *command, const struct operand *operand);

struct meeting {
    enum region_meeting kind;
    uint64_t first, end; /* common bytes */
    const char *doubt;   /* why they are not certain, or NULL */
};

struct meeting touches_meet(const struct touch *a, const struct touch *b);

/* Why a command that is not guaranteed to precede a point may do so all the same. */
struct excuse {
    bool is_timing;    /* it did in this run */
    const char *doubt; /* something that clrace cannot follow may order them */
};

struct excuse excuse_for(const struct model *model, const struct command *earlier,
                         const struct order *order);

static inline bool is_excused(struct excuse excuse)
{
    return excuse.is_timing || excuse.doubt;
}

/* Whether it would be void if the two were seen to run in the other order. Commands that order
 * their accesses by atomics of their own may run in either. */
bool excuse_is_of_order(struct excuse excuse);

#endif
