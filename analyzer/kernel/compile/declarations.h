/* What a kernel's parameter list promises, read without a compiler. */
#ifndef CLRACE_KERNEL_COMPILE_DECLARATIONS_H
#define CLRACE_KERNEL_COMPILE_DECLARATIONS_H

#include "kernel/ir/summary.h"

/* Gives the parameters before the first that a macro could be hiding in, and none unless the source
 * defines the kernel exactly once. The caller frees the array and the names. */
struct kernel_parameter *declarations_read(const char *source, const char *kernel, size_t *count);

#endif
