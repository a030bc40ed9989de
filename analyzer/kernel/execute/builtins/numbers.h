/* Numbers as the bits in a word, and conversions between them. */
#ifndef CLRACE_KERNEL_EXECUTE_BUILTINS_NUMBERS_H
#define CLRACE_KERNEL_EXECUTE_BUILTINS_NUMBERS_H

#include "kernel/execute/state/program.h"

enum run_rounding { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_UP, ROUND_DOWN };

/* How a conversion is told to its hook. */
struct run_conversion {
    struct run_number from, to;
    enum run_rounding rounding;
    bool saturates;
};

uint64_t numbers_mask(struct run_number number);
int64_t numbers_extend(struct run_number number, uint64_t bits);
double numbers_real(struct run_number number, uint64_t bits);
uint64_t numbers_from_real(struct run_number number, long double value, enum run_rounding rounding);
uint64_t numbers_combine(enum run_operation operation, struct run_number number, uint64_t a,
                         uint64_t b);
/* What leaves any number as it is when combined with it. */
uint64_t numbers_identity(enum run_operation operation, struct run_number number);

/* Hooks. */
uint64_t numbers_convert(const struct run_conversion *conversion, uint64_t bits);
double numbers_from_half(uint64_t bits);
uint64_t numbers_to_half(double value);

#endif
