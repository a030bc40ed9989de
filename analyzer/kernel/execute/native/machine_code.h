/* LLVM's just-in-time compiler. The code lasts as long as the process. */
#ifndef CLRACE_KERNEL_EXECUTE_NATIVE_MACHINE_CODE_H
#define CLRACE_KERNEL_EXECUTE_NATIVE_MACHINE_CODE_H

#include "kernel/execute/state/program.h"

#include <llvm-c/Core.h>

/* Before any other use of LLVM. */
void machine_code_start(void);
/* Takes over the module, and sets the program's entry to its function `name`. On failure gives a
 * reason, which is never freed. */
const char *machine_code_load(LLVMModuleRef module, const char *name, struct run_program *program);

#endif
