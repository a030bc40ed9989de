/* Reading the operands of a watched access. What gives false has set the split that it needs. */
#ifndef CLRACE_KERNEL_ABSTRACT_OPERAND_H
#define CLRACE_KERNEL_ABSTRACT_OPERAND_H

#include "kernel/abstract/machine.h"

/* Larger than any object. */
#define UNSIZED (UINT64_C(1) << 40)

/* What one work-item touches from its address on. */
struct extent {
    uint64_t length, repeats, stride;
    const char *doubt; /* why the rest is unknown, or NULL */
};

/* Whether it is absent, vague, or one number for the whole box. */
bool operand_is_settled(struct machine *machine, const struct value *value);
/* An unknown one reaches from -INT64_MAX to INT64_MAX. */
bool operand_read_signed(struct machine *machine, const struct value *value, unsigned width,
                         struct affine *affine);
bool operand_read_extent(struct machine *machine, const struct step *step, struct extent *extent);

/* Clauses for a report, which are static. The first is NULL if the access is sure to happen. */
const char *doubt_of_access(const struct machine *machine, const struct ir_op *op);
const char *doubt_of_address(const struct value *vague);

bool image_is_plausible(const struct kernel_image *image);

#endif
