/* How a kernel uses each parameter and variable, in any launch. */
#ifndef CLRACE_KERNEL_SUMMARY_H
#define CLRACE_KERNEL_SUMMARY_H

#include "kernel/abstract/code.h"
#include "kernel/compile/recipe.h"

void summary_from_ir(struct kernel_code *code);
/* For a kernel with an obstacle. */
void summary_from_declaration(struct kernel_code *code, const struct kernel_program *program);
void summary_free(struct kernel_summary *summary);

#endif
