/* What an SSA value is across a box of work-items. */
#ifndef CLRACE_KERNEL_ABSTRACT_VALUE_H
#define CLRACE_KERNEL_ABSTRACT_VALUE_H

#include "kernel/abstract/box.h"

__extension__ typedef __int128 wide;

enum value_kind {
    VALUE_EXACT,  /* base + constant + sum(slope * t), wrapping at its width */
    VALUE_ROUGH,  /* the same plus anything from 0 to `spread` */
    VALUE_SPLIT,  /* known, but not linear until the box is split */
    VALUE_UNKNOWN /* but for its base, if it has one */
};

/* Why a value is rough or unknown. */
enum value_cause {
    CAUSE_UNMODELLED,
    CAUSE_MEMORY,
    CAUSE_FLOAT,
    CAUSE_LOCAL_SIZE,
    CAUSE_ARGUMENT,
    CAUSE_ADDRESS,
    CAUSE_COUNT
};

struct value {
    uint8_t kind, cause;
    uint8_t axes;      /* a bit per slope that is not 0; the others hold nothing */
    bool may_be_unset; /* only an unknown one */
    uint32_t base;     /* the object that it points into, plus 1; else 0 */
    uint64_t constant;
    union {
        uint64_t spread;
        struct split split;
    };
    int64_t slopes[AXES];
};

/* A value read as signed or unsigned, in numbers that cannot overflow. */
struct affine {
    wide origin, low, high;
    unsigned axes;
    wide slopes[AXES];
};

/* An operation on the values of one box. */
struct operation {
    const struct box *box;
    enum ir_code code;
    unsigned width, operand_width;
    bool is_signed;
};

#define EACH_AXIS(axis, mask)                                                  \
    for (unsigned axis##_left = (mask), (axis);                                \
         axis##_left && ((axis) = (unsigned)__builtin_ctz(axis##_left), true); \
         axis##_left &= axis##_left - 1)

static inline int64_t sign_extended(uint64_t bits, unsigned width)
{
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

static inline bool value_is_constant(const struct value *value)
{
    return value->kind == VALUE_EXACT && !value->axes && !value->base;
}

static inline bool value_is_vague(const struct value *value)
{
    return value->kind == VALUE_ROUGH || value->kind == VALUE_UNKNOWN;
}

static inline void value_set(struct value *value, enum value_kind kind, uint64_t constant)
{
    value->kind = (uint8_t)kind;
    value->cause = value->axes = 0;
    value->may_be_unset = false;
    value->base = 0;
    value->constant = constant;
    value->spread = 0;
}

static inline void value_set_unknown(struct value *value, enum value_cause cause)
{
    value_set(value, VALUE_UNKNOWN, 0);
    value->cause = (uint8_t)cause;
}

static inline void value_set_split(struct value *value, struct split split)
{
    value_set(value, VALUE_SPLIT, 0);
    value->split = split;
}

/* linear.c. Only for exact and rough values. */
/* Adds factor * term, leaving kind, base and spread alone. */
void value_accumulate(struct value *sum, const struct value *term, uint64_t factor, unsigned width);
/* False if the value wraps within the box. */
bool affine_of(struct affine *affine, const struct value *value, const struct box *box,
               unsigned width, bool is_signed);
void affine_measure(struct affine *affine, const struct box *box);
void affine_to_value(const struct affine *affine, unsigned width, struct value *value);
/* A split that helps to part what lies below a threshold from the rest. */
struct split affine_split(const struct affine *affine, const struct box *box, wide threshold);
/* Rounds down. False, with the split that is needed in `quotient`, if the results are not linear.
 */
bool affine_divide(const struct affine *affine, const struct box *box, wide divisor, unsigned width,
                   struct value *quotient, struct value *remainder);

/* value.c: the integer operations, from IR_OFFSET to IR_COUNT_ONES. A unary one ignores `b`. The
 * result is never one of the operands. */
void value_operate(const struct operation *operation, const struct value *a, const struct value *b,
                   struct value *result);

/* vague.c */
void value_operate_vaguely(const struct operation *operation, const struct value *a,
                           const struct value *b, struct value *result);
bool value_equals(const struct value *a, const struct value *b);
/* Makes a value cover another one too: closely, or at once as far as it can go. */
void value_join(struct value *value, const struct value *other, unsigned width,
                enum value_cause cause);
void value_widen(struct value *value, const struct value *other, enum value_cause cause);

/* real.c: the floating-point operations, which are followed only where nothing is rounded. */
void value_operate_on_reals(const struct operation *operation, uint64_t outcomes,
                            const struct value *a, const struct value *b, struct value *result);

#endif
