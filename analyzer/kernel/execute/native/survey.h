/* What holds of a kernel as a whole. */
#ifndef CLRACE_KERNEL_EXECUTE_NATIVE_SURVEY_H
#define CLRACE_KERNEL_EXECUTE_NATIVE_SURVEY_H

#include "kernel/execute/translate/translation.h"

/* Orders the blocks, and finds the loops, the values that may be tainted, the compare-and-swaps
 * and the sizes that the kernel asks for. */
void survey_kernel(struct jit *jit);

#endif
