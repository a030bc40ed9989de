/* A few linear conditions on bounded whole numbers, and whether they can all hold. */
#ifndef CLRACE_KERNEL_CHECKS_EQUATIONS_H
#define CLRACE_KERNEL_CHECKS_EQUATIONS_H

#include "kernel/abstract/value.h"

enum { MAX_UNKNOWNS = 2 * AXES + 8, CONDITIONS = 3 };

/* A zeroed one has no unknowns, and conditions that hold. */
struct equations {
    struct bounds {
        wide low, high;
    } sums[CONDITIONS]; /* for each: where sum(factor * unknown) must lie */
    struct unknown {
        wide factors[CONDITIONS];
        uint64_t count; /* it runs from 0 to count - 1 */
    } unknowns[MAX_UNKNOWNS];
    unsigned count;
};

enum solvability { UNSOLVABLE, SOLVABLE, TOO_HARD };

/* Takes its steps from `steps`. If it is solvable, `solution` gets a value for each unknown. */
enum solvability equations_solve(const struct equations *equations, uint64_t solution[MAX_UNKNOWNS],
                                 int64_t *steps);

#endif
