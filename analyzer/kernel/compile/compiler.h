/* What all the compilations of one analyzer share. */
#ifndef CLRACE_KERNEL_COMPILE_COMPILER_H
#define CLRACE_KERNEL_COMPILE_COMPILER_H

#include "kernel/compile/driver.h"

#define COMPILER_MAX_KEPT_BYTES ((size_t)2 << 30)

struct compiler {
    struct kernel_options settings;
    struct drivers drivers;
    size_t kept_bytes; /* of the text and code of all that it has compiled */
};

#endif
