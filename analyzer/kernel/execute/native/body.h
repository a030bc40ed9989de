/* Translates a kernel. */
#ifndef CLRACE_KERNEL_EXECUTE_NATIVE_BODY_H
#define CLRACE_KERNEL_EXECUTE_NATIVE_BODY_H

#include "base/arena.h"
#include "kernel/execute/state/program.h"

#include <llvm-c/Core.h>

/* Gives a module with the function `name`, which runs one item, and fills in the program but for
 * its entry; only `is_careful` and `is_optimised` are set before. On failure gives NULL and a
 * reason. What the program points to lies in `keep` and in the kernel's module. */
LLVMModuleRef body_translate(LLVMValueRef kernel, const char *name, struct run_program *program,
                             struct arena *keep, const char **reason);

#endif
