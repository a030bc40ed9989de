/* OpenCL's functions of real numbers, by the C library and in double precision. */
#ifndef CLRACE_KERNEL_EXECUTE_BUILTINS_MATHS_H
#define CLRACE_KERNEL_EXECUTE_BUILTINS_MATHS_H

#include <stdbool.h>
#include <stdint.h>

struct maths_function {
    const char *name;
    /* The result, then the operands: r is a real, i an int. */
    const char *signature;
    void (*address)(void);
    bool is_exact;
    /* The function for what it stores through its last operand, or NULL. */
    const char *second;
};

/* NULL if there is none. */
const struct maths_function *maths_find(const char *name);

/* Hooks for those that depend on the precision. */
uint64_t maths_next_after(uint64_t from, uint64_t to, uint64_t bits);
double maths_fract(double value, uint64_t bits);
double maths_fma(double a, double b, double c, uint64_t bits);
int maths_is_normal(double value, uint64_t bits);

#endif
