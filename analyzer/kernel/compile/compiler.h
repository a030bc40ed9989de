/* What all the compilations of one analyzer share. */
#ifndef CLRACE_KERNEL_COMPILE_COMPILER_H
#define CLRACE_KERNEL_COMPILE_COMPILER_H

#include "kernel/compile/driver.h"

struct compiler {
    struct kernel_options settings;
    struct drivers drivers;
};

#endif
