/* Random kernels with loops, branches, vectors, private and local arrays, barriers and atomics. */
#ifndef CLRACE_TESTS_EXECUTE_INVENTOR_H
#define CLRACE_TESTS_EXECUTE_INVENTOR_H

#include "unit.h"

/* The kernel is called k, and its output is its first argument. */
#define INVENTED_LAUNCH "32/8 zeros:136 random:64 5"

/* Whether a fault has any effect depends on the data. */
enum invented_fault {
    NO_FAULT,
    FAULT_GLOBAL_INDEX,
    FAULT_LOCAL_INDEX,
    FAULT_PRIVATE_INDEX,
    FAULT_ROW_INDEX,
    FAULT_SHARED_OUTPUT,
    FAULT_PLAIN_COUNTER,
    FAULT_NO_BARRIER,
    FAULT_WRONG_FENCE,
    FAULT_DIVERGENCE,
    FAULT_UNSET_LOCAL,
    FAULT_UNSET_PRIVATE,
    FAULT_COUNT
};

/* Build options that let the kernels use what the first device has of half, OpenCL 2.0's atomics,
 * generic pointers and work-group functions. The caller frees them. */
char *invent_options(void);
/* Without a fault, OpenCL defines the output. The caller frees the source. */
char *invent_kernel(uint32_t seed, enum invented_fault fault);

#endif
