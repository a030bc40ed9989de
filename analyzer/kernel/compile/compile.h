/* From a recipe to the IR of one of its kernels. */
#ifndef CLRACE_KERNEL_COMPILE_COMPILE_H
#define CLRACE_KERNEL_COMPILE_COMPILE_H

#include "kernel/compile/recipe.h"
#include "kernel/compile/tools.h"
#include "kernel/ir/ir.h"

/* `*places` matches ir->places. The caller frees it and each text in it. */
bool compile_kernel(struct kernel_program *program, const struct kernel_options *options,
                    const char *name, struct ir *ir, struct kernel_place **places,
                    struct obstacle *obstacle);
/* Fills in program->kernel_names. */
bool compile_names(struct kernel_program *program, const struct kernel_options *options,
                   struct obstacle *obstacle);

#endif
