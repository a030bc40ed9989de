/* Kernels as optimised SPIR-V, which is how programs ship them. */
#ifndef CLRACE_TESTS_EXECUTE_SPIRV_H
#define CLRACE_TESTS_EXECUTE_SPIRV_H

#include "fixture.h"

/* NULL if there is no llvm-spirv, or if it does not take what the optimiser has made. */
struct kernel_program *spirv_build(struct kernel_analyzer *analyzer, const char *source,
                                   const char *options);

#endif
