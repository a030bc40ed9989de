#ifndef CLRACE_KERNEL_COMPILE_SPIRV_H
#define CLRACE_KERNEL_COMPILE_SPIRV_H

#include "kernel/compile/recipe.h"

/* A copy of the SPIR-V of a RECIPE_IL or RECIPE_SPECIALIZED, with the constants as its defaults. */
struct text spirv_specialized(const struct kernel_program *program);

#endif
